import { command } from "../../output/command.js";
import { type Exit, stopSignal } from "../../output/exit.js";

export default command({
  usage: "gym",
  summary: "deal hands for razz_gym, which starts this by itself",
  example: "razz gym < request.json  # as razz_gym does",
  action: gymCommand,
});

async function gymCommand(): Promise<Exit> {
  const { serveGym } = await import("./gym.js");
  return serveGym(stopSignal());
}
