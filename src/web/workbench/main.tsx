import { render } from 'preact';
import '../chat/chat.css';
import './workbench.css';
import './source.css';
import './graph.css';
import './trace.css';
import { WorkbenchClient } from './client.ts';
import { Workbench } from './workbench.tsx';

const root = document.getElementById('root');
const bot = root?.dataset.bot;
if (root && bot) render(<Workbench client={new WorkbenchClient(bot)} />, root);
