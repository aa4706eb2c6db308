// Items and query builders. Python finds the objects; only what calls a script's function is here.
(function (host) {
  "use strict";
  const ENTRY = Symbol("entry");

  // Python sends null where YAML had it, and scripts expect undefined.
  function parse(text) {
    const value = JSON.parse(text);
    if (text.includes("null")) blankNulls(value);
    return value;
  }
  function blankNulls(value) {
    for (const key in value) {
      if (value[key] === null) value[key] = undefined;
      else if (typeof value[key] === "object") blankNulls(value[key]);
    }
  }

  // An entry is what the fresh items of one object share: a number that Python knows, and its config.
  const entries = new Map();
  const answers = new Map();
  function configOf(entry) {
    if (entry.config === undefined) {
      const [config, parts, realId] = parse(host.config(entry.id));
      const real = realId === undefined ? undefined : configOf(entryOf(realId));
      for (const field in parts) config[field] = parts[field].reduce((value, step) => value?.[step], real);
      entry.config = config;
    }
    return entry.config;
  }
  function entryOf(id) {
    if (!entries.has(id)) entries.set(id, { id });
    return entries.get(id);
  }
  function ask(question) {
    const text = JSON.stringify(question);
    let rows = answers.get(text);
    if (!rows) answers.set(text, (rows = JSON.parse(host.ask(text))));
    return rows;
  }

  const idKey = ({ [ENTRY]: entry, apiVersion, kind, name, namespace }) =>
    (entry.idKey ??= JSON.stringify({ apiVersion, kind, name: name || undefined, namespace }));
  class Item {
    constructor(entry, apiVersion, kind, name, namespace) {
      this[ENTRY] = entry;
      this.apiVersion = apiVersion;
      this.kind = kind;
      this.name = name;
      this.namespace = namespace;
    }
    get config() { return configOf(this[ENTRY]); }
    get labels() { return this.config.metadata?.labels ?? {}; }
    get annotations() { return this.config.metadata?.annotations ?? {}; }
    get manifest() { return { idKey: idKey(this) }; }
  }
  const itemOf = (row) => new Item(entryOf(row[0]), row[1], row[2], row[3], row[4] ?? undefined);
  function madeUp(source, config) {
    if (!config?.apiVersion) throw new TypeError("a transform must make an object that has an apiVersion");
    const entry = { id: source[ENTRY].id, config, isMadeUp: true };
    return new Item(entry, config.apiVersion, config.kind, config.metadata?.name ?? "", config.metadata?.namespace);
  }

  // A query has RUN, which gives items, or ROWS if Python answers it. Rows can be counted without making items.
  const RUN = Symbol("run");
  const ROWS = Symbol("rows");
  function run(query, scope) {
    if (query?.[ROWS]) return query[ROWS](scope).map(itemOf);
    if (typeof query?.[RUN] !== "function") throw new TypeError("expected a query, such as Api('').Kind('Pod')");
    return query[RUN](scope);
  }
  function head(query, scope) {
    return query?.[ROWS] ? query[ROWS](scope).slice(0, 1).map(itemOf) : run(query, scope).slice(0, 1);
  }
  const executors = (scope) => ({
    many: (query) => run(query, scope),
    single: (query) => head(query, scope)[0] ?? null,
    count: (query) => (query?.[ROWS]?.(scope) ?? run(query, scope)).length,
  });

  const labelValue = (value) => (value == null || typeof value === "boolean" ? (value ?? null) : String(value));
  const STATE = Symbol("state");
  const selectionMethods = {
    Api(group) { this[STATE].group = group; return this; },
    Kind(kind) { this[STATE].kind = kind; return this; },
    Version(version) { this[STATE].version = version; return this; },
    ApiVersion(text) {
      if (typeof text !== "string") return this.Api(undefined);
      const slash = text.lastIndexOf("/");
      return this.Api(text.slice(0, Math.max(slash, 0))).Version(text.slice(slash + 1));
    },
    name(name) { this[STATE].names.push(String(name || "\0")); return this; },
    label(key, value) { return this.labels(key && typeof key === "object" ? key : { [key]: value }); },
    labels(map) {
      const pairs = {};
      for (const key of Object.keys(map ?? {})) pairs[key] = labelValue(map[key]);
      this[STATE].labels.push(pairs);
      return this;
    },
    namespace(namespace) { this[STATE].namespace = namespace; return this; },
    allNamespaces() { this[STATE].everywhere = true; return this; },
    isClusterScope(flag) { this[STATE].clustered = flag; return this; },
    [ROWS](scope) {
      const { group, kind, version, namespace, everywhere, clustered, names, labels } = this[STATE];
      const place = everywhere || clustered ? null : (namespace ?? scope);
      const text = (value) => (value == null ? null : String(value));
      return ask(["select", text(group), text(kind), text(version), place ? String(place) : null, names, labels]);
    },
  };

  // The builders that a script sees. Their queries can be executed in `scope`, except in a target.
  function builders(scope, isTarget) {
    const { many, single, count } = executors(scope);
    const base = isTarget ? {} : {
      many() { return many(this); },
      single() { return single(this); },
      count() { return count(this); },
    };
    const selectionBase = { __proto__: base, ...selectionMethods };
    const selection = () => ({ __proto__: selectionBase, [STATE]: { names: [], labels: [] } });
    const query = (answer) => ({ __proto__: base, [RUN]: answer });
    const withCallback = (method, apply) => (inner) => {
      let callback;
      const made = query((scope) => (callback ? apply(run(inner, scope), callback) : []));
      made[method] = (given) => ((callback = given), made);
      return made;
    };
    return {
      Api: (group) => selection().Api(group),
      ApiVersion: (text) => selection().ApiVersion(text),
      Union: (...queries) =>
        query((scope) => [...new Map(queries.flatMap((q) => run(q, scope)).map((item) => [idKey(item), item])).values()]),
      First: (...queries) =>
        query((scope) => {
          for (const inner of queries) for (const item of head(inner, scope)) return [item];
          return [];
        }),
      Filter: withCallback("Criteria", (items, wanted) => items.filter((item) => wanted(item))),
      Transform: withCallback("To", (items, make) => items.map((item) => madeUp(item, make(item)))),
      TransformMany: withCallback("To", (items, make) =>
        items.flatMap((item) => [...make(item)].map((config) => madeUp(item, config)))),
      Manual: (answer) => query((scope) => [...(answer(executors(scope)) ?? [])]),
      Shortcut(name, ...args) {
        if (host.linkShortcuts.includes(name)) {
          const entry = args[0]?.[ENTRY];
          if (!entry && (!args.length || args[0] != null)) throw new TypeError(`${name} takes an item that a query found`);
          return { __proto__: base, [ROWS]: () => (entry ? ask(["linked", name, entry.id]) : []) };
        }
        if (!host.shortcuts.includes(name)) throw new ReferenceError(`no shortcut is called "${name}"`);
        return { __proto__: base, [ROWS]: (scope) => ask(["shortcut", name, args, scope ? String(scope) : null]) };
      },
    };
  }

  function forget() {
    entries.clear();
    answers.clear();
  }
  return { builders, run, parse, forget, entryOf: (item) => item?.[ENTRY] };
})
