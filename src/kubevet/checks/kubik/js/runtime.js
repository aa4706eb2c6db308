// Runs the scripts of one rule. `host` holds the only ways out of the engine.
(function (host, makeQueries, makeHelpers) {
  "use strict";
  const { builders, run, parse, forget, entryOf } = makeQueries(host);
  const library = makeHelpers(host);
  const stringify = JSON.stringify;
  const withNulls = (value) => stringify(value, (key, part) => part ?? null);
  const quiet = () => {};
  globalThis.console = new Proxy({}, { get: () => quiet });
  for (const name of ["Promise", "queueMicrotask", "require", "setTimeout", "setInterval", "setImmediate"]) {
    globalThis[name] = undefined;
  }

  // A script is compiled as a function of the shared names, which makes a function of its own names.
  const scripts = {};
  const bound = (script, scope) => scripts[script]({ ...builders(scope, script === "target"), ...library });

  const FAILED = Symbol("failed");
  let isExhausted = false;
  function attempt(script, item, action) {
    host.starting(script, entryOf(item)?.id ?? -1);
    try {
      return action();
    } catch (error) {
      // With no memory left for an error, the engine throws null.
      isExhausted = error === null || (error instanceof InternalError && /memory/.test(error.message));
      let text;
      try { text = String(error); } catch { text = "an exception"; }
      host.failed(stringify([text, String(error?.stack ?? "")]));
      return FAILED;
    }
  }

  function targets(query, scope) {
    const items = run(query, scope);
    if (!items.every(entryOf)) throw new TypeError("a target must yield the items of queries");
    return items;
  }

  function judge(item, call, values, cache, globalCache) {
    const entry = entryOf(item);
    const found = [];
    const record = (severity) => (message, path) => {
      if (!message) return;
      const field = typeof path === "string" || Array.isArray(path) ? path : null;
      found.push([severity, String(message), field]);
    };
    const names = { item, config: item.config, values, cache, globalCache, mark: quiet };
    call({ ...names, error: record("error"), warning: record("warning") })();
    if (found.length) host.found(stringify([entry.id, found]), entry.isMadeUp ? shapeOf(entry.config) : "");
  }
  function shapeOf(config) {
    try { return withNulls(config); } catch { return "{}"; }  // it may hold a cycle
  }

  function check(runs) {
    const query = attempt("target", null, () => bound("target", null)({ values: null })());
    if (query === FAILED) return;
    const fill = (script, namespace, values) => {
      const cache = {};
      const call = () => bound(script, namespace)({ cache, values, namespace })();
      return scripts[script] && attempt(script, null, call) === FAILED ? FAILED : cache;
    };
    let globalCache;
    const scopes = new Map();
    // Each namespace's run yields the cluster-scoped targets again. With equal values, once is enough.
    const judged = new Map();
    for (const [scope, values] of runs) {
      const given = stringify(values);
      const isNew = (item) => judged.get(entryOf(item)) !== given;
      const items = attempt("target", null, () => targets(query, scope).filter(isNew));
      if (items === FAILED) return;
      if ((globalCache ??= fill("globalCache", null, values)) === FAILED) return;
      for (const item of items) {
        judged.set(entryOf(item), given);
        const namespace = item.namespace || null;
        if (!scopes.has(namespace)) scopes.set(namespace, [bound("rule", namespace), fill("cache", namespace, values)]);
        const [call, cache] = scopes.get(namespace);
        if (cache !== FAILED) attempt("rule", item, () => judge(item, call, values, cache, globalCache));
        if (isExhausted) return;
      }
    }
  }

  // With no rule script, the target is a question, and its items are the answer.
  function list(runs) {
    for (const [scope] of runs) {
      attempt("target", null, () => {
        for (const item of targets(bound("target", null)({ values: null })(), scope)) {
          host.listed(entryOf(item).id, withNulls(item.config));
        }
      });
    }
  }

  return (command, argument, compiled) => {
    if (command === "define") scripts[argument] = compiled;
    else if (!isExhausted) (forget(), (scripts.rule ? check : list)(parse(argument)));
  };
})
