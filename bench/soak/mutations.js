// Guards that are cut out of a copy of the build, and the count that must then rise above zero.
export const mutations = [
  {
    name: "a message that comes again is recognised",
    rises: "repeated",
    from: "return { source: channel.name, key, type: MESSAGE,",
    to: "return { source: channel.name, key: key + Math.random(), type: MESSAGE,",
  },
  {
    name: "a resumed run may not make a call again",
    rises: "repeated",
    from: "if (now.some(mayHaveRun))",
    to: "if (true)",
  },
  {
    name: "an interrupted run is reported",
    rises: "lost",
    from: /endings\.interrupt\(run\d*\.id, \(words\d*\) => words\d*\.gatewayEnded\)/,
    to: (call) => `endings.end(${/run\d*\.id/.exec(call)}, { state: "stopped" })`,
  },
  {
    name: "the watchdog ends what a dead gateway started",
    rises: "orphans",
    from: `signal() { kill -s "$1"`,
    to: `signal() { [ "$order" ] || exit; kill -s "$1"`,
  },
];
