/** Stopping rules look at fixed round numbers: `first`, and then every 5% more. This is the first look after `round`. */
export function lookAfter(round: number, first: number): number {
  let look = first;
  while (look <= round) look += Math.ceil(look / 20);
  return look;
}
