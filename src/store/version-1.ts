// Reads version 1 of the manifest and of the checkpoint into the newest. The labels here are part of that format.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { sha256 } from "../hosts/packed.js";
import {
  type Manifest,
  MANIFEST_SCHEMA,
  STORED_BOT,
  STORED_BOT_LOG,
  STORED_CONFIG,
  STORED_ENTRY,
  STORED_STATE,
  type StoredRunState,
} from "./schemas.js";

export function readManifest1(json: unknown): Manifest | null {
  const entry = STORED_ENTRY.omit({ paramsText: true });
  const { identity, config, bots, ...rest } = MANIFEST_SCHEMA.omit({ decisions: true })
    .extend({
      config: STORED_CONFIG.omit({ streams: true }).extend({ entries: z.array(entry) }),
      bots: z.array(STORED_BOT.omit({ cwd: true, found: true, unstored: true })),
      identity: z.record(z.string(), z.string()),
    })
    .parse(json);
  if (sha256(JSON.stringify(Object.entries(identity).toSorted(([a], [b]) => (a < b ? -1 : 1)))) !== rest.hash)
    return null;

  const terms = [
    "seed",
    "format",
    "seats",
    "duplicate",
    "dealsPerMatch",
    "estimator",
    "onFault",
    "levels",
    "payouts",
    "start",
  ] as const;
  const parts = new Map<string, unknown>(terms.map((key) => [key, config[key]]));
  for (const [key, value] of Object.entries(config.rules)) parts.set(`rules.${key}`, value);
  parts
    .set(
      "the list of bots",
      config.entries.map(({ name }) => name),
    )
    .set("the tables", config.tables);
  for (const { name, params, bot: index } of config.entries) {
    const bot = bots[index];
    if (!bot) return null;
    parts.set(`bot "${name}": params`, params).set(`bot "${name}": how it is run`, [bot.kind, bot.main, bot.command]);
    for (const [file, hash] of Object.entries({ ...bot.sources, ...bot.files }))
      parts.set(`bot "${name}": ${file}`, hash);
  }
  const hashed = Object.entries(identity).map(([label, text]): [string, unknown] => [label, JSON.parse(text)]);
  if (!isDeepStrictEqual(parts, new Map(hashed))) return null;

  const entries = config.entries.map((each) => ({ ...each, paramsText: identity[`bot "${each.name}": params`]! }));
  return {
    ...rest,
    decisions: {},
    config: { ...config, streams: 1, entries },
    bots: bots.map((bot) => ({ ...bot, cwd: bot.root, found: {}, unstored: {} })),
  };
}

export function readCheckpoint1(json: Record<string, unknown>): StoredRunState | null {
  if (json.sha256 !== sha256(JSON.stringify(json.ledger ?? ""))) return null;
  const { conduct, probes, samples, ...rest } = STORED_STATE.omit({ unasked: true, recordBytes: true })
    .extend({
      conduct: STORED_BOT_LOG.omit({ fresh: true, joined: true, meter: true }),
      probes: z.array(z.object({ round: z.int(), table: z.int(), actions: z.array(z.string()) })),
      samples: z.array(z.number()),
    })
    .parse(json.ledger);
  const zeros = (): number[] => samples.map(() => 0);
  return {
    ...rest,
    // Those samples took in the arena's own time, so they are not carried on.
    conduct: {
      ...conduct,
      fresh: [],
      joined: false,
      meter: { ticks: 0, calls: zeros(), samples: zeros(), waitedMs: zeros() },
    },
    // An action was the character 48 + 8 * move + slot.
    probes: probes.flatMap(({ round, table, actions }) => {
      const codes = Array.from(actions.at(-1) ?? "", (character) => character.charCodeAt(0) - 48);
      const moves = codes.map((code) => "cccrrf"[code >> 3]).join("");
      const slots = new Set(codes.map((code) => code & 7));
      return Array.from(slots, (slot) => ({ round, table, fresh: false, rotation: actions.length - 1, slot, moves }));
    }),
    unasked: [],
    recordBytes: 0,
  };
}
