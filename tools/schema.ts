// Writes razz.schema.json from the schema that validates configs.
import { writeFileSync } from "node:fs";
import { format, resolveConfig } from "prettier";
import { configSchema } from "#src/experiment/schema.js";
import { packagePath } from "#src/files/paths.js";

const filepath = packagePath("razz.schema.json");
const options = { ...(await resolveConfig(filepath)), filepath };
writeFileSync(filepath, await format(JSON.stringify(configSchema(), null, 2), options));
