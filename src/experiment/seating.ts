import type { Terms } from "../match/terms.js";
import type { Problems } from "./problems.js";
import type { Settings } from "./settings.js";
import { countTables, MAX_ENTRIES, MAX_TABLES } from "./tables.js";

/** The size of the tables, and of the sample of them. */
export interface Seating {
  /** `undefined` if a mistake elsewhere leaves it unknown. */
  readonly seats: number | undefined;
  readonly sample: number | null;
}

/** Checks that the entries can be seated as the config asks. `entries` is `undefined` if their number is unknown. */
export function seatingOf(
  settings: Settings,
  format: Terms["format"],
  entries: number | undefined,
  problems: Problems,
): Seating {
  const refuse = (key: keyof Settings, message: string): Seating => {
    problems.add([key], message);
    return { seats: undefined, sample: null };
  };
  if (entries === undefined || problems.has("format") || problems.has("seats")) {
    return { seats: settings.seats, sample: null };
  }
  if (entries < 2) {
    const listed = entries === 0 ? "none" : "only one";
    return refuse("bots", `a table needs at least 2 bots, and there is ${listed}. Add one, such as builtin:tight`);
  }
  if (entries > MAX_ENTRIES) return refuse("bots", `there are ${entries} bots, and a run may have ${MAX_ENTRIES}`);
  if (format === "table") {
    const fix = `"format: round-robin" seats them at several tables`;
    if (entries > 8) return refuse("bots", `a table seats at most 8 bots, and there are ${entries}. ${fix}`);
    if ((settings.seats ?? entries) === entries) return { seats: entries, sample: null };
    const why = `seats is ${settings.seats}, but "format: table" seats all ${entries} bots`;
    return refuse("seats", `${why}. Remove "seats"${settings.seats! < entries ? `; or ${fix}` : ", or add bots"}`);
  }

  const seats = settings.seats ?? (format === "freezeout" ? Math.min(8, entries) : 2);
  if (seats > entries && format !== "gauntlet") {
    return refuse("seats", `seats is ${seats}, and there are only ${entries} bots. Lower it, or list a bot twice`);
  }
  const all = countTables(format, entries, seats);
  const { tables = all } = settings;
  const least = format === "gauntlet" ? Math.ceil((entries - 1) / (seats - 1)) : Math.ceil(entries / seats);
  if (tables > MAX_TABLES && !problems.has("tables")) {
    const many = all > 1e12 ? "over a trillion" : all.toLocaleString("en");
    problems.add(
      ["format"],
      `${entries} bots in groups of ${seats} make ${many} tables, and a run may have ` +
        `${MAX_TABLES.toLocaleString("en")}. Add, say, "tables: 1000" to play a balanced sample`,
    );
  } else if (tables < least) {
    problems.add(["tables"], `tables is ${tables}, too few to seat all ${entries} bots. Make it at least ${least}`);
  }
  return { seats, sample: tables < all ? tables : null };
}
