// Turns what was learned into the bytes that the bot plays from.
import { byteOf, makeStrategy, PARTS } from "../bots/lib/cfr-file.ts";
import { SPOTS, STREETS } from "../bots/lib/cfr-spots.ts";
import { Ledger, playedAt } from "./tables.ts";

/** A spot with this many samples is trusted as much as its peers: the same holding and betting, on all boards. */
const PEER_SAMPLES = 10;
/** An action that is played less than this is taken for noise. */
const LEAST_SHARE = 0.15;

type Mix = readonly number[];
const CALL: Mix = [0, 1, 0];

export function strategyOf(ledger: Float32Array): Uint8Array {
  const bytes = new Uint8Array(SPOTS);
  for (const { first, boards, holdings, contexts } of STREETS) {
    const stride = holdings * contexts;
    for (let start = first; start < first + stride; start++) {
      const spots = Array.from({ length: boards }, (_, board) => start + board * stride);
      const peers = sharesOf(spots.map((spot) => playedAt(ledger, spot)).reduce(add)) ?? CALL;
      const usual = quantise(peers);
      for (const spot of spots) {
        const own = sharesOf(playedAt(ledger, spot));
        const samples = ledger[Ledger.Size * spot + Ledger.Samples]!;
        bytes[spot] = own ? quantise(add(scale(own, samples), scale(peers, PEER_SAMPLES))) : usual;
      }
    }
  }
  return makeStrategy(bytes);
}

function add(a: Mix, b: Mix): Mix {
  return [a[0]! + b[0]!, a[1]! + b[1]!, a[2]! + b[2]!];
}

function scale(mix: Mix, factor: number): Mix {
  return [mix[0]! * factor, mix[1]! * factor, mix[2]! * factor];
}

function sharesOf(mix: Mix): Mix | null {
  const total = mix[0]! + mix[1]! + mix[2]!;
  return total > 0 ? scale(mix, 1 / total) : null;
}

function quantise(mix: Mix): number {
  const kept = sharesOf(sharesOf(mix)!.map((share) => (share < LEAST_SHARE ? 0 : share)))!;
  // Rounding the running totals keeps the sum, and gives nothing to an action that had nothing.
  return byteOf(Math.round(PARTS * kept[0]!), PARTS - Math.round(PARTS * (kept[0]! + kept[1]!)));
}
