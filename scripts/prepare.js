// npm runs this for a linked install too, which is already built and has no sources.
import { existsSync } from 'node:fs';

if (existsSync('src')) await import('./build.js');
