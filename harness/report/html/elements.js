// Building the page. Text only ever enters as text nodes and attribute values, never as markup.

const SVG_TAGS = new Set(["svg", "g", "line", "circle", "text", "polyline", "title"]);

// `name` is a tag with classes: "div.card.failure". A plain object among the parts gives attributes,
// styles and listeners; all else is content.
function make(name, ...parts) {
    const [tag, ...classes] = name.split(".");
    const element = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag)
                                      : document.createElement(tag);
    element.classList.add(...classes);
    for (const part of parts.flat(3)) {
        if (part?.constructor !== Object) {
            if (part || part === 0) element.append(part);
            continue;
        }
        for (const [key, value] of Object.entries(part)) {
            if (key === "style") Object.assign(element.style, value);
            else if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
            else if (value != null) element.setAttribute(key, value);
        }
    }
    return element;
}

function section(id, heading, ...content) {
    return make("section", {id}, make("h2", heading), content);
}

function lines(texts) {
    return texts?.length ? make("ul", texts.map(text => make("li", text))) : null;
}

const TONES = new Map([
    ...["PASS", "COMPILED", "TUNED", "pass", "faster", "fixed"].map(word => [word, "good"]),
    ...["FAIL", "fail", "crash", "timeout", "build_error", "slower", "new_failure", "missing", "impossible", "SLOWER"].map(word => [word, "bad"]),
    ...["INCOMPLETE", "UNDECIDED", "undecided", "untimed", "inconclusive", "still_failing"].map(word => [word, "open"]),
]);

function tag(word) {
    return make(`span.tag.${TONES.get(word) ?? "idle"}`, word.replace("_", " "));
}

function commandLine(command) {
    const text = make("pre", command);
    const copy = event => {
        getSelection().selectAllChildren(text);
        navigator.clipboard?.writeText(command).then(() => event.target.textContent = "Copied", () => {});
    };
    return make("div.command", text, make("button", {onclick: copy}, "Copy"));
}

// Draws `size` of the items at a time, so that any number of them is quick.
function paged(items, size, noun, draw, container = make("div")) {
    const more = make("button.more", {onclick: showMore});
    let shown = 0;
    function showMore() {
        container.append(...items.slice(shown, shown += size).map(draw));
        more.textContent = `Show more of the ${count(items.length, noun)}`;
        more.hidden = shown >= items.length;
    }
    showMore();
    return make("div", container, more);
}

function choice(label, options, onchange) {
    return make("select", {"aria-label": label, onchange: event => onchange(event.target.value)},
                options.map(([value, text]) => make("option", {value}, text)));
}

function colour(index) {
    return `var(--c${index % 8})`;
}

function legend(entries) {
    return make("div.row.legend.soft", entries.map(([name, background]) => make("span", make("span.key", {style: {background}}), name)));
}

// A long path keeps only its file's name.
function shortName(label) {
    return label.length > 26 ? label.replace(/^[^[]*\//, "\u2026/") : label;
}

function groupBy(items, keyOf) {
    const groups = new Map();
    for (const item of items) {
        const key = keyOf(item);
        if (!groups.has(key)) groups.set(key, []);
        groups.get(key).push(item);
    }
    return groups;
}

function distinct(items, keyOf) {
    return [...new Set(items.map(keyOf))];
}

function largest(values, otherwise = -Infinity) {
    return values.reduce((a, b) => b > a ? b : a, otherwise);
}

function smallest(values) {
    return values.reduce((a, b) => b < a ? b : a, Infinity);
}

// Figures

function count(n, noun) {
    return `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
}

function scaled(value, units) {
    let unit = 0;
    for (; value >= 999.5 && unit < units.length - 1; unit++) value /= 1000;
    return `${Number(value.toPrecision(3))} ${units[unit]}`.trim();
}

const timeText = ns => scaled(ns, ["ns", "\u00b5s", "ms", "s"]);
const bytesText = bytes => scaled(bytes, ["B", "kB", "MB", "GB", "TB"]);
const workText = flops => scaled(flops, ["FLOP", "kFLOP", "MFLOP", "GFLOP", "TFLOP", "PFLOP"]);
const perSecond = (rate, byArithmetic) => `${(byArithmetic ? workText : bytesText)(rate)}/s`;
const ratioText = ratio => `${ratio < 0.1 ? ratio.toPrecision(2) : ratio.toFixed(ratio < 9.995 ? 2 : ratio < 99.95 ? 1 : 0)}\u00d7`;
const errorText = error => error ? error.toExponential(1) : "0";
const percent = share => `${Number((100 * share).toPrecision(share < 1 ? 2 : 3))}%`;
