// Shuffles and deals four deals at once, one in each column of a vector. docs/formats.md gives the steps.
// This is AssemblyScript: `npm run assemble` compiles it into assets/shuffle.wasm.json.
// Dealing is a third of a plain hand's work, has no branch that depends on the cards, and JavaScript has no vectors.

const VECTOR = 16;
/** A card in the deck is `card << 26 | its rank's bit`. */
const CARD_SHIFT = 26;
const ALL_RANKS = 0x1fff;

// The cells of a seat's row, as src/game/deal-cells.ts describes them.
const HELD = 0;
const SHOWN = 8;
const SEATING = 13;
const LEADERS = 14;
const SPARE = 15;
const ROW = 16;

const FRESH = memory.data(52 * VECTOR, VECTOR);
/** With room for a seventh card that eight seats are never dealt. */
const DECK = memory.data(56 * VECTOR, VECTOR);
/** Nine places for the cells of eight seats: src/game/deal-cells.ts hands them out. */
export const ROOM = memory.data(9 * 8 * ROW * VECTOR, VECTOR);

for (let card = 0; card < 52; card++)
  v128.store(FRESH + card * VECTOR, i32x4.splat((card << CARD_SHIFT) | (1 << (card >> 2))));

/** Fills the cells at an address with the deals from the one numbered `high << 32 | low`, which is a multiple of four. */
export function shuffle(
  cells: i32,
  k0: i32,
  k1: i32,
  k2: i32,
  k3: i32,
  low: i32,
  high: i32,
  lane: i32,
  seats: i32,
): void {
  const a = mix(v128.xor(i32x4.splat(k0 ^ low), i32x4(0, 1, 2, 3)));
  const b = mix(i32x4.add(i32x4.splat(k1 ^ high), a));
  const c = mix(i32x4.add(i32x4.splat(k2 ^ lane), b));
  const d = mix(i32x4.add(i32x4.splat(k3), c));
  memory.copy(DECK, FRESH, 52 * VECTOR);
  draw(cells, a, b, c, d, min(7 * seats, 52));
  layOut(cells, seats);
}

function mix(word: v128): v128 {
  word = i32x4.mul(v128.xor(word, i32x4.shr_u(word, 16)), i32x4.splat(0x85ebca6b));
  word = i32x4.mul(v128.xor(word, i32x4.shr_u(word, 13)), i32x4.splat(0xc2b2ae35));
  return v128.xor(word, i32x4.shr_u(word, 16));
}

/** The stream's first word is for the seating. Each of the next `count` is one step of a Fisher-Yates shuffle. */
function draw(cells: i32, a: v128, b: v128, c: v128, d: v128, count: i32): void {
  // Both start a step early, for the seating's word. `tops` is where each deck's top card lies.
  let left = i32x4.splat(53);
  let tops = i32x4.add(i32x4.splat(i32(DECK) - VECTOR), i32x4(0, 4, 8, 12));
  for (let top = -1; top < count; top++) {
    const word = i32x4.add(i32x4.add(a, b), d);
    if (top < 0) v128.store(cells, word, SEATING * VECTOR);
    else swap(top, i32x4.add(tops, i32x4.shl(i32x4.shr_u(i32x4.mul(i32x4.shr_u(word, 6), left), 26), 4)));
    a = v128.xor(b, i32x4.shr_u(b, 9));
    b = i32x4.add(c, i32x4.shl(c, 3));
    c = i32x4.add(v128.or(i32x4.shl(c, 21), i32x4.shr_u(c, 11)), word);
    d = i32x4.sub(d, i32x4.splat(-1));
    left = i32x4.add(left, i32x4.splat(-1));
    tops = i32x4.add(tops, i32x4.splat(VECTOR));
  }
}

/** Swaps each deck's card at `top` with the one at its address in `picks`. */
function swap(top: i32, picks: v128): void {
  const pick0 = i32x4.extract_lane(picks, 0);
  const pick1 = i32x4.extract_lane(picks, 1);
  const pick2 = i32x4.extract_lane(picks, 2);
  const pick3 = i32x4.extract_lane(picks, 3);
  const tops = v128.load(top * VECTOR, DECK);
  let picked = v128.load32_zero(pick0);
  picked = v128.load32_lane(pick1, picked, 1);
  picked = v128.load32_lane(pick2, picked, 2);
  picked = v128.load32_lane(pick3, picked, 3);
  v128.store32_lane(pick0, tops, 0);
  v128.store32_lane(pick1, tops, 1);
  v128.store32_lane(pick2, tops, 2);
  v128.store32_lane(pick3, tops, 3);
  v128.store(top * VECTOR, picked, DECK);
}

/** Gives each seat its cards: third street seat by seat, and the rest street by street. */
function layOut(cells: i32, seats: i32): void {
  const street = seats * VECTOR;
  let lowestTwo = i32x4.splat(i32.MAX_VALUE);
  let lowestThree = lowestTwo;
  let lowestFour = lowestTwo;
  let highestRank = i32x4.splat(0);
  let highestCard = highestRank;
  let worseThanPair = i32x4.splat(0);
  for (let seat = 0; seat < seats; seat++) {
    const row = cells + seat * ROW * VECTOR;
    const first = v128.load(3 * seat * VECTOR, DECK);
    const second = v128.load(3 * seat * VECTOR, DECK + VECTOR);
    const door = v128.load(3 * seat * VECTOR, DECK + 2 * VECTOR);
    const fourth = v128.load(3 * street + seat * VECTOR, DECK);
    const fifth = v128.load(4 * street + seat * VECTOR, DECK);
    const sixth = v128.load(5 * street + seat * VECTOR, DECK);
    const last = v128.load(6 * street + seat * VECTOR, DECK);

    let held = add(row, HELD + 1, i32x4.splat(0), first);
    held = add(row, HELD + 2, held, second);
    held = add(row, HELD + 3, held, door);
    held = add(row, HELD + 4, held, fourth);
    held = add(row, HELD + 5, held, fifth);
    held = add(row, HELD + 6, held, sixth);
    add(row, HELD + 7, held, last);
    v128.store(row, last, SPARE * VECTOR);

    const oneUp = add(row, SHOWN + 1, i32x4.splat(0), door);
    const twoUp = add(row, SHOWN + 2, oneUp, fourth);
    const threeUp = add(row, SHOWN + 3, twoUp, fifth);
    const fourUp = add(row, SHOWN + 4, threeUp, sixth);
    highestRank = higher(highestRank, v128.or(door, i32x4.splat(3 << CARD_SHIFT)), seat);
    highestCard = higher(highestCard, door, seat);
    lowestTwo = lower(lowestTwo, twoUp, seat);
    lowestThree = lower(lowestThree, threeUp, seat);
    lowestFour = lower(lowestFour, fourUp, seat);
    worseThanPair = v128.or(worseThanPair, hasUnderThreeRanks(fourUp));
  }
  const doors = v128.or(leader(v128.not(highestRank), 0), leader(v128.not(highestCard), 1));
  const early = v128.or(leader(lowestTwo, 4), leader(lowestThree, 5));
  // The boards of seventh street are those of sixth.
  const late = v128.or(leader(lowestFour, 6), leader(lowestFour, 7));
  const unknown = i32x4.shl(worseThanPair, 4 * 5);
  v128.store(cells, v128.or(v128.or(doors, early), v128.or(late, unknown)), LEADERS * VECTOR);
}

/** Adds a card to some packed ranks, and writes the card and the new ranks to a cell. */
function add(row: i32, cell: i32, ranks: v128, card: v128): v128 {
  const paired = i32x4.shl(v128.and(ranks, card), 13);
  const written = v128.or(v128.or(ranks, card), paired);
  v128.store(row + cell * VECTOR, written);
  return v128.and(written, i32x4.splat((1 << CARD_SHIFT) - 1));
}

/** With at most one pair, a board's packed ranks are its value. The seat rides below them, to break a tie. */
function lower(lowest: v128, board: v128, seat: i32): v128 {
  return i32x4.min_s(lowest, v128.or(i32x4.shl(board, 3), i32x4.splat(seat)));
}

/** The seat rides below the card, counted down, so that a tie goes to the lowest seat. */
function higher(highest: v128, card: v128, seat: i32): v128 {
  return i32x4.max_u(highest, v128.or(v128.and(card, i32x4.splat(-1 << CARD_SHIFT)), i32x4.splat(7 - seat)));
}

/** The seat that rides in some words, moved to its place among the leaders. */
function leader(words: v128, place: i32): v128 {
  return i32x4.shl(v128.and(words, i32x4.splat(7)), 4 * place);
}

function hasUnderThreeRanks(ranks: v128): v128 {
  let rest = v128.and(ranks, i32x4.splat(ALL_RANKS));
  rest = v128.and(rest, i32x4.sub(rest, i32x4.splat(1)));
  return i32x4.eq(v128.and(rest, i32x4.sub(rest, i32x4.splat(1))), i32x4.splat(0));
}
