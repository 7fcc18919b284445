// Painters draw one cell in a unit square.

/**
 * @typedef {CanvasRenderingContext2D} Pen
 * @typedef {object} Spot what a painter may know
 * @property {number} variant from 0 to 7, fixed for a place; odd and even alternate like a chessboard
 * @property {number} time in seconds
 * @property {number} age seconds since the cell took this look
 * @property {string} colour
 * @property {string} glyph
 * @property {(dx: number, dy: number) => string | undefined} near the art of a neighbour
 * @property {{x: number, y: number}} facing
 * @property {boolean} moving
 * @typedef {(c: Pen, spot: Spot) => void} Painter
 *
 * @typedef {object} Theme
 * @property {string} mark an art name that tells this theme's games
 * @property {Painter} ground under every cell; it may read only `variant`
 * @property {Record<string, Painter>} still these are cached, so they too may read only `variant`
 * @property {Record<string, Painter>} live
 * @property {Record<string, string[]>} [bursts] colours of the sparks when an art appears (+name) or goes (-name)
 * @property {number} [margin] in cells, for the backdrop
 * @property {(c: Pen, width: number, height: number) => void} [backdrop] in cells
 */

/** By games.Colour. */
export const PALETTE = ['#e9ecf8', '#8b93b5', '#ff6161', '#559dff', '#55d97f', '#ffd84d', '#f07dff', '#4fe3e8', '#ffa04d', '#ffffff', '#c4915e'];
export const INK = '#171a2e';
export const FONT = 'ui-rounded, "Segoe UI", system-ui, sans-serif';

/** @typedef {string | CanvasGradient} Fill */

/**
 * Traces what `roundRect` does, which older phones lack. The radii go clockwise from the top left.
 * @param {Pen} c @param {number} x @param {number} y @param {number} w @param {number} h @param {number[]} radii
 */
export function rounded(c, x, y, w, h, radii) {
  const widest = Math.max(...radii), room = Math.min(Math.abs(w) / (2 * widest), Math.abs(h) / (widest + Math.min(...radii)));
  const [topLeft = 0, topRight = 0, bottomRight = 0, bottomLeft = 0] = radii.map((r) => (room < 1 ? r * room : r));
  c.moveTo(x + w / 2, y);
  c.arcTo(x + w, y, x + w, y + h, topRight);
  c.arcTo(x + w, y + h, x, y + h, bottomRight);
  c.arcTo(x, y + h, x, y, bottomLeft);
  c.arcTo(x, y, x + w, y, topLeft);
  c.closePath();
}

/** @param {Pen} c @param {Fill} fill @param {number} x @param {number} y @param {number} w @param {number} h */
export function box(c, fill, x, y, w, h, radius = 0) {
  c.fillStyle = fill;
  c.beginPath();
  rounded(c, x, y, w, h, [radius, radius, radius, radius]);
  c.fill();
}

/** @param {Pen} c @param {Fill} fill @param {number} x @param {number} y @param {number} rx */
export function oval(c, fill, x, y, rx, ry = rx) {
  c.fillStyle = fill;
  c.beginPath();
  c.ellipse(x, y, Math.max(rx, 0), Math.max(ry, 0), 0, 0, 2 * Math.PI);
  c.fill();
}

/** @param {Pen} c @param {number[]} points x and y in turn */
function trace(c, points) {
  c.beginPath();
  for (let i = 0; i < points.length; i += 2) c.lineTo(points[i], points[i + 1]);
}

/** @param {Pen} c @param {Fill} fill @param {...number} points */
export function shape(c, fill, ...points) {
  trace(c, points);
  c.fillStyle = fill;
  c.fill();
}

/** @param {Pen} c @param {string} colour @param {number} width @param {...number} points */
export function line(c, colour, width, ...points) {
  trace(c, points);
  outline(c, colour, width);
}

/** Strokes the shape last drawn. @param {Pen} c @param {string} colour @param {number} width */
export function outline(c, colour, width) {
  Object.assign(c, { strokeStyle: colour, lineWidth: width, lineCap: 'round', lineJoin: 'round' }).stroke();
}

/** @param {Pen} c @param {string} text @param {string} colour @param {number} x @param {number} y @param {number} size */
export function write(c, text, colour, x, y, size, font = FONT) {
  c.save();
  c.translate(x, y);
  c.scale(size / 32, size / 32); // Browsers round tiny font sizes up.
  Object.assign(c, { font: `700 32px ${font}`, fillStyle: colour, textAlign: 'center', textBaseline: 'middle' }).fillText(text, 0, 0);
  c.restore();
}

/** A lit ball's shading. @param {Pen} c @param {string} light @param {string} dark @param {number} x @param {number} y @param {number} r */
export function lit(c, light, dark, x, y, r) {
  const gradient = c.createRadialGradient(x - r * 0.35, y - r * 0.4, r * 0.05, x, y, r);
  gradient.addColorStop(0, light);
  gradient.addColorStop(1, dark);
  return gradient;
}

/** @param {Pen} c @param {string} colour as #rrggbb @param {number} r */
export function glow(c, colour, r) {
  const gradient = c.createRadialGradient(0.5, 0.5, 0, 0.5, 0.5, r);
  gradient.addColorStop(0, `${colour}aa`);
  gradient.addColorStop(1, `${colour}00`);
  oval(c, gradient, 0.5, 0.5, r);
}

/** @param {Pen} c */
export const shadow = (c, width = 0.3) => oval(c, '#00000040', 0.5, 0.86, width, width / 3);

/** Scales what follows about the cell's centre. @param {Pen} c @param {number} x */
export function swell(c, x, y = x) {
  c.translate(0.5, 0.5);
  c.scale(x, y);
  c.translate(-0.5, -0.5);
}
