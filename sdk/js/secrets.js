// The calls of games.Secrets. Each adds an order for the peer's dealer, and numbers its new secrets as that does.
/** @import {Secret, SecretCalls} from './types/rules.js' */

/** @typedef {{kind: number, of: Secret[], numbers: number[]}} Order */
/** @typedef {{made: number, orders: Order[]}} Ledger */

export const [WRAP, SHUFFLE, PICK, SHOW, REVEAL, FORGET] = [0, 1, 2, 3, 4, 5];

/** @param {() => Ledger | undefined} ledger @returns {SecretCalls} */
export function secretCalls(ledger) {
  /** @param {number} kind @param {Secret[]} of @param {number[]} numbers @param {number} makes */
  function order(kind, of, numbers = [], makes = 0) {
    const own = ledger(), odd = [...of, ...numbers].findIndex((n) => n !== (n | 0));
    if (!own) throw new Error('the game needs secrets: true');
    if (odd >= 0) throw new Error(`${JSON.stringify([...of, ...numbers][odd])} is no secret, seat or whole number`);
    own.orders.push({ kind, of: [...of], numbers: [...numbers] });
    return Array.from({ length: makes }, () => /** @type {Secret} */ (++own.made));
  }
  /** @type {SecretCalls} */
  const calls = {
    wrap: (numbers) => order(WRAP, [], numbers, numbers.length),
    shuffle: (deck) => order(SHUFFLE, deck, [1], deck.length),
    shuffleRows(rows) {
      const columns = rows[0]?.length ?? 1;
      if (rows.some((row) => row.length !== columns)) throw new Error('the rows to shuffle differ in length');
      const made = order(SHUFFLE, rows.flat(), [columns], rows.length * columns);
      return rows.map(() => made.splice(0, columns));
    },
    roll(sides) {
      if (!(sides >= 1 && sides <= 1023)) throw new Error('a die has from 1 to 1023 sides');
      const faces = calls.wrap(Array.from({ length: sides }, (_, i) => sides - i)), [rolled, ...rest] = calls.shuffle(faces);
      calls.forget([...faces, ...rest]);
      return rolled;
    },
    pick: (index, from) => order(PICK, [index, ...from], [], 1)[0],
    show: (secret, seats) => void order(SHOW, [secret], [seats].flat()),
    reveal: (secrets) => void order(REVEAL, secrets),
    forget: (secrets) => void order(FORGET, secrets),
  };
  return calls;
}
