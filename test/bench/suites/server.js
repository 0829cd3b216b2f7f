import { pageRows } from '../page.js';
import { serverRows } from '../server.js';

export default async function server() {
  const rows = [...(await serverRows()), ...(await pageRows())];
  return rows.map(({ measure, value, unit }) => ({
    Measure: measure,
    Result: `${Number(value.toPrecision(3)).toLocaleString('en')} ${unit}`,
  }));
}
