// Checkpoints with no gateway around them. The soak and the benchmark use it too, outside vitest.
import { createBase, rethrow } from "../../../../core/domain/index.ts";
import { addCheckpoints } from "../../../../features/projects/checkpoints/index.ts";
import { createRunHooks } from "../../../../features/runs/hooks.ts";

/** Every conversation is in the lane `me`. */
export function checkpointsAlone({
  kernel,
  log,
  workspace,
  mask = String,
  note = () => {},
  ...options
}) {
  const base = createBase({ kernel, log, home: { workspace }, secrets: { mask } }, {});
  const hooks = createRunHooks(base);
  const restorable = addCheckpoints(
    base,
    { hooks, runner: { note, hasBackground: () => false } },
    { conversations: { work: () => ({ lane: "me" }) } },
    { userHome: "/nowhere", hidden: [], ...options },
  );
  return {
    restorable,
    beforeCall: (run, call) => hooks.beforeCall.failing(rethrow).gather(run, call),
    after: (run) => hooks.after.failing(rethrow).gather(run),
    command: (name, args, language = "en") =>
      base.actions.find("chat", name).run(args, { chat: { language } }),
  };
}
