// Installs Transformers.js, for the tests and the type checker. It is no dev dependency, since npm
// fetches those for whoever installs Troupe from git: it is over 400 MB, and its script gets more.
import { existsSync, readFileSync } from 'node:fs';
import { install } from './install.js';

const NAME = '@huggingface/transformers';

const { peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const oldestSupported = peerDependencies[NAME].replace('^', '');
if (!existsSync(`node_modules/${NAME}`)) install(`--save-dev ${NAME}@${oldestSupported}`);
