// Draws speed-ups as bars: npm run -s bench -- float int8 --json | node bench/chart.js > docs/speed.svg
import { json } from "node:stream/consumers";

/** @typedef {{ peer: string, models: { model: string, speedUp: number }[] }} Report */

const { peer, models } = /** @type {Report} */ (await json(process.stdin));
const [WIDTH, LEFT, TOP, ROW] = [640, 120, 52, 26];
const height = TOP + ROW * models.length + 8;
const unit = (WIDTH - LEFT - 56) / Math.max(...models.map(({ speedUp }) => speedUp));

const bars = models.map(({ model, speedUp }, row) => {
  const [y, length] = [TOP + ROW * row, Math.round(speedUp * unit)];
  return `<text x="${LEFT - 10}" y="${y + 14}" text-anchor="end">${model}</text>
<rect x="${LEFT}" y="${y}" width="${length}" height="19" rx="2" fill="#2f6fdd"/>
<text x="${LEFT + length + 6}" y="${y + 14}">${speedUp.toFixed(1)}×</text>`;
});
const level = LEFT + Math.round(unit);

console.log(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${height}" width="${WIDTH}" font-family="system-ui, sans-serif" font-size="13" fill="#222">
<title>onnxlet's speed against ${peer}</title>
<rect width="100%" height="100%" rx="6" fill="#fff"/>
<text x="12" y="22" font-weight="600">Times as fast as ${peer}</text>
${bars.join("\n")}
<path d="M${level} ${TOP - 6}V${height - 8}" stroke="#222" stroke-dasharray="3 3"/>
<text x="${level}" y="${TOP - 10}" text-anchor="middle" font-size="11">1×</text>
</svg>`);
