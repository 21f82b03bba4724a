// The files that a service manager reads. A path may hold any character but a line break.

export interface Service {
  name: string;
  command: string[];
  environment: Record<string, string>;
  directory: string;
  output: string;
}

export function systemdUnit({ command, environment, directory }: Service): string {
  const quote = (text: string): string =>
    `"${text.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;
  const [program = "", ...words] = command;
  const line = [program, ...words.map((word) => word.replaceAll("$", () => "$$"))].map(quote);
  return [
    "[Unit]",
    "Description=Spotter",
    "StartLimitIntervalSec=0",
    "",
    "[Service]",
    `ExecStart=${line.join(" ")}`,
    `WorkingDirectory=${directory.replaceAll("%", "%%")}`,
    ...Object.entries(environment).map((pair) => `Environment=${quote(pair.join("="))}`),
    "Restart=on-failure",
    "RestartSec=2",
    "# Bad settings, which another start would not mend.",
    "RestartPreventExitStatus=2",
    "# The supervisor stops the gateway itself, and the services that agents started stay up.",
    "KillMode=process",
    "# An agent's command that runs out of memory is no reason to stop.",
    "OOMPolicy=continue",
    "",
    "[Install]",
    "WantedBy=default.target",
    "",
  ].join("\n");
}

export function launchdAgent({ name, command, environment, directory, output }: Service): string {
  const escaped = (text: string): string =>
    text.replace(/[&<>]/g, (it) => `&#${it.charCodeAt(0)};`);
  const string = (text: string): string => `<string>${escaped(text)}</string>`;
  const entry = (key: string, value: string): string => `<key>${escaped(key)}</key>${value}`;
  const variables = Object.entries({ ...environment, UNDER_LAUNCHD: "1" }).map(([key, value]) =>
    entry(key, string(value)),
  );
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<plist version="1.0"><dict>',
    entry("Label", string(name)),
    entry("ProgramArguments", `<array>${command.map(string).join("")}</array>`),
    entry("EnvironmentVariables", `<dict>${variables.join("")}</dict>`),
    entry("WorkingDirectory", string(directory)),
    entry("StandardOutPath", string(output)),
    entry("StandardErrorPath", string(output)),
    // Otherwise its processor and disk time are throttled, and the agent's with them.
    entry("ProcessType", string("Interactive")),
    // The services that agents started stay up.
    entry("AbandonProcessGroup", "<true/>"),
    entry("RunAtLoad", "<true/>"),
    entry("KeepAlive", `<dict>${entry("SuccessfulExit", "<false/>")}</dict>`),
    entry("ExitTimeOut", "<integer>30</integer>"),
    "</dict></plist>",
    "",
  ].join("\n");
}
