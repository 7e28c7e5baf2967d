import { render } from 'preact';
import '../chat/chat.css';
import './workbench.css';
import './source.css';
import './graph.css';
import './trace.css';
import { Bench } from './bench.ts';
import { Workbench } from './workbench.tsx';

const root = document.getElementById('root');
const bot = root?.dataset.bot;
if (root && bot) render(<Workbench bench={new Bench(bot)} />, root);
