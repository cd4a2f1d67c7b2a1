import { Exit } from "./exit.js";

export default async function run(): Promise<Exit> {
  return Exit.Bug;
}
