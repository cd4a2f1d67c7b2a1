// Works out a batch of trials, four ranks at a time. It gives the same numbers as `Forecast.tryRanks` in
// src/match/luck/forecast.ts, which cuts doubles to whole numbers. This finds each edge in floats, cuts both ends of
// the range that the true one lies in, and takes doubles only for the rare trial in which the two ends differ.
// This is AssemblyScript: `npm run assemble` compiles it into assets/try-ranks.wasm.json.

const VECTOR = 16;
const MASKS = 8192;
const OUTLOOKS = 8 * MASKS;
const KINDS = 52;
const MOST_TRIALS = 320;
/** An edge is kept as a whole number with so many bits of fraction. Shifts then stand for `SCALE` and `STEP`. */
const FRACTION = 22;
const EDGE_SHIFT = FRACTION - 8;
const SWING_SHIFT = FRACTION - 5;
/** The roundings of floats move that number by less than 3. */
const SLACK = 4;

// The bytes of a trial, as src/match/luck/vector-forecast.ts describes them.
const RIVAL_MEAN = 0;
const RIVAL_VARIANCE = 8;
const RIVAL = 16;
const HELD = 20;
const STAGE = 24;
const BEST = 28;
const DEALT = 32;
const UNDEALT = 36;
const TOTAL = 44;
// What one pass leaves for the next: two addresses; and by rank, a place in the row of swings, the steps that are
// there, the low end of the edge, and the weight.
const OWN_FUTURES = 48;
const OWN_SWINGS = 52;
const PLACES = 64;
const STEPS = 80;
const EDGES = 112;
const WEIGHTS = 176;
const TRIAL = 192;

// The bytes of a hand's *futures*: by rank, the outlook that it has after one more card. They lie in two lines of
// the processor's cache, where the outlooks themselves are spread over fifteen.
const MEANS = 0;
const VARIANCES = 52;
const KIND_PLACES = 104;
const FUTURES_SIZE = 128;

/** By trial: the surprise in edge, and then in swing. */
export const SURPRISES = memory.data(MOST_TRIALS * 8, 8);
// The rest lies past the module's own data, and ends in its 30th page.
export const TRIALS = 0x1000;
// src/match/luck/vector-forecast.ts fills these three.
export const MOMENTS = TRIALS + MOST_TRIALS * TRIAL;
export const KIND_OF = MOMENTS + 8 * OUTLOOKS;
/** By stage, rival's kind, kind and best board: two bytes, the swing's steps with no edge, and those that an edge adds. */
export const SWINGS = KIND_OF + OUTLOOKS;
/** By outlook: which of `FUTURES` are its own. */
const FUTURES_OF = 0xc0000;
const FUTURES = FUTURES_OF + 2 * OUTLOOKS;

/** Call once, when the outlooks are in place. */
export function listFutures(): void {
  for (let held = 0, count = 0; held < 7 * MASKS; held++) {
    if (popcnt(held % MASKS) > held / MASKS) continue;
    const futures = FUTURES + FUTURES_SIZE * count;
    store<u16>(2 * held, count++, FUTURES_OF);
    for (let rank = 0; rank < 13; rank++) {
      const outlook = (held + MASKS) | (1 << rank);
      store<f32>(futures + 4 * rank, load<f32>(8 * outlook, MOMENTS), MEANS);
      store<f32>(futures + 4 * rank, load<f32>(8 * outlook, MOMENTS + 4), VARIANCES);
      store<u8>(futures + rank, 4 * load<u8>(outlook, KIND_OF), KIND_PLACES);
    }
  }
}

/** Each pass is short, so the processor is at work on the next trials while it waits for memory or a square root. */
export function tryRanks(from: i32, to: i32): void {
  const first = TRIALS + from * TRIAL;
  const end = TRIALS + to * TRIAL;
  for (let trial = first; trial < end; trial += TRIAL) inline.always(findFutures(trial));
  for (let trial = first; trial < end; trial += TRIAL) inline.always(fetchFutures(trial));
  for (let trial = first; trial < end; trial += TRIAL) inline.always(lookUp(trial));
  for (let trial = first; trial < end; trial += TRIAL) inline.always(findEdges(trial));
  for (let at = from; at < to; at++) inline.always(addUp(TRIALS + at * TRIAL, 8 * at));
}

/** Finds the seat's futures, and the moments of a lone rival. */
function findFutures(trial: i32): void {
  store<i32>(trial, FUTURES + FUTURES_SIZE * load<u16>(2 * load<i32>(trial, HELD), FUTURES_OF), OWN_FUTURES);
  if (load<i64>(trial, RIVAL_MEAN) === 0)
    v128.store(trial, f64x2.promote_low_f32x4(v128.load64_zero(8 * load<i32>(trial, RIVAL), MOMENTS)), RIVAL_MEAN);
}

function fetchFutures(trial: i32): void {
  const futures = load<i32>(trial, OWN_FUTURES);
  v128.store(trial, v128.load(futures, KIND_PLACES), PLACES);
  // Nothing reads this copy. It brings the other line into the cache, at the same time as those of many other trials.
  store<i32>(trial, load<i32>(futures, MEANS), EDGES);
}

/** Finds the row of swings, and each rank's place in it. */
function lookUp(trial: i32): void {
  const rival = load<i32>(trial, RIVAL);
  store<i32>(trial, SWINGS + 4 * KINDS * (KINDS * load<i32>(trial, STAGE) + load<u8>(rival, KIND_OF)), OWN_SWINGS);
  const best = v128.shuffle<i64>(v128.load8_splat(trial, BEST), v128.load8_splat(trial, BEST + 1), 0, 2);
  const bits = i8x16(1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128);
  const isBest = i8x16.min_u(v128.and(best, bits), i8x16.splat(1));
  v128.store(trial, i8x16.add(v128.load(trial, PLACES), i8x16.add(isBest, isBest)), PLACES);
}

function findEdges(trial: i32): void {
  const futures = load<i32>(trial, OWN_FUTURES);
  // As the sum of two floats, the rival's mean leaves even a small lead right to its last bits.
  const mean = load<f64>(trial, RIVAL_MEAN);
  const most = f32x4.splat(f32(mean));
  const rest = f32x4.splat(f32(mean - f32(mean)));
  const variance = f32x4.splat(f32(load<f64>(trial, RIVAL_VARIANCE)));
  const row = load<i32>(trial, OWN_SWINGS);
  inline.always(findFour(trial, 0, futures, row, most, rest, variance));
  inline.always(findFour(trial, 4, futures, row, most, rest, variance));
  inline.always(findFour(trial, 8, futures, row, most, rest, variance));
  const kingMean = v128.load32_splat(futures, MEANS + 48);
  const kingVariance = v128.load32_splat(futures, VARIANCES + 48);
  v128.store(trial, inline.always(edgesOf(kingMean, kingVariance, most, rest, variance)), EDGES + 48);
  v128.store64_lane(trial, v128.load16_splat(row + load<u8>(trial, PLACES + 12)), 0, STEPS + 24);
}

/** The edges of four ranks, and their cells of the row of swings. */
function findFour(trial: i32, rank: i32, futures: i32, row: i32, most: v128, rest: v128, variance: v128): void {
  const means = v128.load(futures + 4 * rank, MEANS);
  const variances = v128.load(futures + 4 * rank, VARIANCES);
  v128.store(trial + 4 * rank, inline.always(edgesOf(means, variances, most, rest, variance)), EDGES);
  store<u16>(trial + 2 * rank, load<u16>(row + load<u8>(trial + rank, PLACES)), STEPS);
  store<u16>(trial + 2 * rank, load<u16>(row + load<u8>(trial + rank, PLACES + 1)), STEPS + 2);
  store<u16>(trial + 2 * rank, load<u16>(row + load<u8>(trial + rank, PLACES + 2)), STEPS + 4);
  store<u16>(trial + 2 * rank, load<u16>(row + load<u8>(trial + rank, PLACES + 3)), STEPS + 6);
}

function edgesOf(means: v128, variances: v128, most: v128, rest: v128, rivalVariance: v128): v128 {
  const lead = f32x4.add(f32x4.sub(most, means), rest);
  const doubt = f32x4.mul(f32x4.splat(1.8), f32x4.add(rivalVariance, variances));
  const edge = f32x4.div(lead, f32x4.sqrt(f32x4.add(f32x4.mul(lead, lead), f32x4.add(doubt, f32x4.splat(1e-6)))));
  // Floats from 2 to 4 have just that many bits of fraction, and a conversion takes longer.
  return i32x4.sub(f32x4.add(edge, f32x4.splat(3)), i32x4.splat(reinterpret<i32>(f32(3)) + SLACK));
}

function addUp(trial: i32, surprises: i32): void {
  // A rank's weight is the number of undealt cards if it was dealt, less those of its own.
  const undealt = v128.load64_zero(trial, UNDEALT);
  const nibbles = v128.shuffle<u8>(
    undealt,
    i16x8.shr_u(undealt, 4),
    0,
    16,
    1,
    17,
    2,
    18,
    3,
    19,
    4,
    20,
    5,
    21,
    6,
    22,
    7,
    23,
  );
  const isDealt = i8x16.eq(v128.load8_splat(trial, DEALT), i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  const weights = i8x16.sub(v128.and(isDealt, v128.load8_splat(trial, TOTAL)), v128.and(nibbles, i8x16.splat(15)));
  v128.store(trial, weights, WEIGHTS);
  let edges = i32x4.splat(0);
  let swings = edges;
  let differences = edges;
  for (let rank = 0; rank < 16; rank += 8) {
    const edge = v128.load(trial + 4 * rank, EDGES);
    const nextEdge = v128.load(trial + 4 * rank, EDGES + VECTOR);
    const steps = v128.load16x4_s(trial + 2 * rank, STEPS);
    const nextSteps = v128.load16x4_s(trial + 2 * rank, STEPS + 8);
    const swing = inline.always(swingsOf(edge, steps));
    const nextSwing = inline.always(swingsOf(nextEdge, nextSteps));
    const weight = v128.load8x8_s(trial + rank, WEIGHTS);
    edges = i32x4.add(edges, i32x4.dot_i16x8_s(weight, inline.always(cut(edge, nextEdge, EDGE_SHIFT))));
    swings = i32x4.add(swings, i32x4.dot_i16x8_s(weight, inline.always(cut(swing, nextSwing, SWING_SHIFT))));
    differences = v128.or(differences, inline.always(differenceOfEnds(edge, swing, steps)));
    differences = v128.or(differences, inline.always(differenceOfEnds(nextEdge, nextSwing, nextSteps)));
  }
  const halves = i32x4.add(v128.shuffle<i32>(edges, swings, 0, 4, 1, 5), v128.shuffle<i32>(edges, swings, 2, 6, 3, 7));
  v128.store64_lane(surprises, i32x4.add(halves, v128.shuffle<i32>(halves, halves, 2, 3, 2, 3)), 0, SURPRISES);
  if (v128.any_true(i32x4.shr_u(differences, SWING_SHIFT))) addUpInDoubles(trial, surprises);
}

function swingsOf(edges: v128, steps: v128): v128 {
  const flat = i32x4.shr_s(i32x4.shl(steps, 24), 24 - FRACTION);
  // With no slope a swing is whole, and `cut` needs one below 0 to have a fraction. The slack has room for that.
  return i32x4.add(i32x4.add(flat, i32x4.shr_s(flat, 31)), i32x4.mul(edges, i32x4.shr_s(steps, 8)));
}

/** Drops so many bits of fraction from eight numbers, toward 0. */
function cut(first: v128, second: v128, bits: i32): v128 {
  const floors = i16x8.narrow_i32x4_s(i32x4.shr_s(first, bits), i32x4.shr_s(second, bits));
  return i16x8.sub(floors, i16x8.shr_s(floors, 15));
}

/** It has a bit from `SWING_SHIFT` up where the other end of the range would give another whole edge or swing. */
function differenceOfEnds(edges: v128, swings: v128, steps: v128): v128 {
  const ofEdges = v128.xor(edges, i32x4.add(edges, i32x4.splat(2 * SLACK)));
  const ofSwings = v128.xor(swings, i32x4.add(swings, i32x4.shl(i32x4.shr_s(steps, 8), ctz(2 * SLACK))));
  return v128.or(i32x4.shl(ofEdges, SWING_SHIFT - EDGE_SHIFT), ofSwings);
}

function addUpInDoubles(trial: i32, surprises: i32): void {
  const futures = load<i32>(trial, OWN_FUTURES);
  let edges = 0;
  let swings = 0;
  for (let rank = 0; rank < 13; rank++) {
    const lead = load<f64>(trial, RIVAL_MEAN) - load<f32>(futures + 4 * rank, MEANS);
    const doubt = load<f64>(trial, RIVAL_VARIANCE) + load<f32>(futures + 4 * rank, VARIANCES);
    const edge = lead / sqrt(lead * lead + 1.8 * doubt + 1e-6);
    const swing = f64(load<i8>(trial + 2 * rank, STEPS)) + edge * f64(load<i8>(trial + 2 * rank, STEPS + 1));
    const weight = i32(load<i8>(trial + rank, WEIGHTS));
    edges += weight * i32(edge * f64(1 << (FRACTION - EDGE_SHIFT)));
    swings += weight * i32(swing * f64(1 << (FRACTION - SWING_SHIFT)));
  }
  store<i32>(surprises, edges, SURPRISES);
  store<i32>(surprises, swings, SURPRISES + 4);
}
