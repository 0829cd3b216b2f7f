import { race } from '../race.js';

export default async () => [await race({ label: '200 files, bubblewrap', target: '0.33 ×', files: 200 })];
