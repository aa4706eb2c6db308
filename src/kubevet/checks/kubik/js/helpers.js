// The `helpers`, `_` and `unit` globals of Kubik scripts.
(function (host) {
  "use strict";

  const isNil = (value) => value === null || value === undefined;
  const isMap = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

  function parseImage(text) {
    if (!text) {
      const blank = { registry: "", namespace: "", tag: "latest", digest: "" };
      return { isInvalid: true, ...blank, repository: text, name: text, image: text };
    }
    const [, image, tag, digest = ""] = /^([^@]*?)(?::([^:/@]*))?(?:@(.*))?$/s.exec(text);
    const parts = image.split("/");
    const hasRegistry = parts.length > 1 && /[.:]|^localhost$/.test(parts[0]);
    return {
      registry: hasRegistry ? parts.shift() : "docker.io",
      repository: parts.join("/"),
      namespace: parts.slice(0, -1).join("/"),
      name: parts.at(-1),
      tag: tag ?? (digest ? "" : "latest"),
      digest,
      image,
    };
  }

  // A label's value is text, so a label that is named `matchLabels` is told apart by its type.
  function isLabelSelector(selector) {
    const fields = Object.entries(selector);
    return fields.every(([key, value]) => /^match(Labels|Expressions)$/.test(key) && typeof value !== "string");
  }

  class LabelLookupDict {
    #entries = [];
    #byPair = new Map();

    add(thing, labels) {
      const entry = { thing, labels: { ...labels }, position: this.#entries.length };
      this.#entries.push(entry);
      for (const [key, value] of Object.entries(entry.labels)) {
        if (!this.#byPair.has(key)) this.#byPair.set(key, new Map());
        const byValue = this.#byPair.get(key);
        if (!byValue.has(value)) byValue.set(value, []);
        byValue.get(value).push(entry);
      }
    }

    resolveSelector(selector) {
      const [candidates, matches] = this.#plan(selector ?? {});
      return candidates.filter(matches).map((entry) => entry.thing);
    }

    matchesSelector(selector) {
      const [candidates, matches] = this.#plan(selector ?? {});
      return candidates.some(matches);
    }

    // The entries that meet the selector's rarest requirement, and the test that they must pass.
    #plan(selector) {
      const { matchLabels, matchExpressions } = isLabelSelector(selector) ? selector : { matchLabels: selector };
      const pairs = Object.entries(matchLabels ?? {});
      const choices = pairs.map(([key, value]) => [key, [value]]);
      for (const { key, operator, values } of matchExpressions ?? []) {
        if (operator === "In") choices.push([key, [...new Set(values)]]);
      }
      const size = (lists) => lists.reduce((sum, list) => sum + list.length, 0);
      let rarest = [this.#entries];
      for (const [key, values] of choices) {
        const holders = values.map((value) => this.#byPair.get(key)?.get(value) ?? []);
        if (size(holders) < size(rarest)) rarest = holders;
      }
      const candidates = rarest.length === 1 ? rarest[0] : rarest.flat().sort((a, b) => a.position - b.position);
      const expressions = matchExpressions?.length && JSON.stringify({ matchExpressions });
      const matches = ({ labels }) =>
        pairs.every(([key, value]) => labels[key] === value) &&
        (!expressions || host.selects(expressions, JSON.stringify(labels)));
      return [candidates, matches];
    }
  }

  class NameLookupDict {
    #items = new Map();

    get length() {
      return this.#items.size;
    }

    add(item) {
      this.#items.set(String(item.name ?? ""), item);
    }

    addMany(items) {
      for (const item of items || []) this.add(item);
    }

    resolve(name) {
      return this.#items.get(String(name ?? "")) ?? null;
    }

    contains(name) {
      return this.resolve(name) !== null;
    }
  }

  function newNameLookupDict(items) {
    const dict = new NameLookupDict();
    dict.addMany(items);
    return dict;
  }

  function labelsToString(labels) {
    const keys = Object.keys(labels || {}).sort();
    return `[${keys.map((key) => `${key}=${labels[key]}`).join(", ")}]`;
  }

  function findDuplicates(list, keyOf) {
    if (!list) return [];
    const seen = new Set();
    const repeated = new Set();
    for (const key of keyOf ? list.map(keyOf) : list.filter(Boolean)) {
      (seen.has(String(key)) ? repeated : seen).add(String(key));
    }
    return [...repeated];
  }

  function parseRef(text) {
    const [name, type = "kubernetescrd", extra] = text.split("@");
    if (extra !== undefined) return { name: text, type: "", isK8s: false };
    return { name, type, isK8s: type === "kubernetescrd" };
  }

  function isInternalService(group, kind, name) {
    const isTraefik = group === "traefik.containo.us" && kind === "TraefikService";
    return isTraefik && (name === "api@internal" || name === "default@internal");
  }

  // Written out by hand: an object would put keys that look like numbers first, whatever their order.
  function stableStringify(given) {
    const value = typeof given?.toJSON === "function" ? given.toJSON() : given;
    if (Array.isArray(value)) return `[${value.map((entry) => stableStringify(entry) ?? "null")}]`;
    if (!isMap(value)) return JSON.stringify(value);
    const fields = [];
    for (const key of Object.keys(value).sort()) {
      const text = stableStringify(value[key]);
      if (text !== undefined) fields.push(`${JSON.stringify(key)}:${text}`);
    }
    return `{${fields}}`;
  }

  const makeDict = (list, keyOf, valueOf) =>
    Object.fromEntries(Array.from(list ?? [], (entry) => [keyOf(entry), valueOf ? valueOf(entry) : entry]));

  const extras = {
    makeDict,
    makeBoolDict: (list) => makeDict(list, String, () => true),
    stableStringify,
    isNullOrUndefined: isNil,
    isNotNullOrUndefined: (value) => !isNil(value),
  };

  // Loading lodash takes longer than most rules run, so it waits for its first use.
  let loaded;
  const lodash = () => (loaded ??= host.loadLodash());
  const _ = new Proxy(() => {}, {
    apply: (_target, _this, args) => lodash()(...args),
    get: (_target, name) => (Object.hasOwn(extras, name) ? extras : lodash())[name],
  });

  function memory({ value }) {
    return {
      in(name) {
        const power = "KMGTPE".indexOf(name.charAt(0).toUpperCase()) + 1;
        return value / (name.includes("i") ? 1024 : 1000) ** power;
      },
    };
  }

  return {
    helpers: {
      parseImage,
      newLabelLookupDict: () => new LabelLookupDict(),
      newNameLookupDict,
      labelsToString,
      findDuplicates,
      traefik: { parseRef },
      gateway: { isInternalService },
    },
    _,
    unit: { memory, percentage: ({ value }) => value * 100 },
  };
})
