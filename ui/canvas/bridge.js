// Runs in the page's own world, before its scripts. A page can alter all of this, so nothing that
// comes from here is trusted.
(() => {
  if (window !== top) return;
  const debug = console.debug.bind(console);
  const tell = (topic, body) => debug(`voicebox:${topic}:${body}`);
  const handlers = new Map();

  const voicebox = {
    registerTool(definition, handler = definition.handler ?? definition.execute) {
      if (typeof handler !== "function") throw new TypeError("registerTool needs a handler function");
      if (!handlers.has(definition.name)) tell("offer", JSON.stringify(definition));
      handlers.set(definition.name, handler);
    },
    async _call(question, name, args) {
      let answer;
      try {
        answer = JSON.stringify({ value: (await handlers.get(name)(args)) ?? null });
      } catch (error) {
        answer = JSON.stringify({ error: String(error) });
      }
      tell("answer", `${question}:${answer}`);
    },
  };
  Object.defineProperty(window, "voicebox", { value: Object.freeze(voicebox) });
})();
