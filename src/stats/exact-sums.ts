const SAFE = 2 ** 52;

/** A row of whole-number sums that never round. Each stays in a double while it can, since `BigInt` allocates. */
export interface ExactSums {
  readonly small: Float64Array;
  /** What has outgrown `small`, by index. */
  readonly big: Map<number, bigint>;
}

export function makeSums(length: number): ExactSums {
  return { small: new Float64Array(length), big: new Map() };
}

export function addBig(sums: ExactSums, index: number, amount: bigint): void {
  sums.big.set(index, (sums.big.get(index) ?? 0n) + amount);
}

/** Adds `a * b`, for whole numbers `a` and `b`. */
export function addProduct(sums: ExactSums, index: number, a: number, b: number): void {
  const product = a * b;
  const sum = sums.small[index]! + product;
  if (Math.abs(product) < SAFE && Math.abs(sum) < SAFE) sums.small[index] = sum;
  else addBig(sums, index, BigInt(a) * BigInt(b));
}

export function addSums(sums: ExactSums, other: ExactSums): void {
  for (let index = 0; index < other.small.length; index++) addProduct(sums, index, other.small[index]!, 1);
  for (const [index, amount] of other.big) addBig(sums, index, amount);
}

export function sumAt(sums: ExactSums, index: number): bigint {
  return BigInt(sums.small[index]!) + (sums.big.get(index) ?? 0n);
}
