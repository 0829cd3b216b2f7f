import { render } from 'preact';
import { App } from './app.tsx';
import { takeKeyFromAddress } from './data/session-key.ts';

takeKeyFromAddress();
render(<App />, document.body);
