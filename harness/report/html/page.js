// The page of a run or of a comparison, and the filters over it.

function rowsOf(columns) {
    const names = Object.keys(columns);
    return (columns[names[0]]?.values ?? []).map((_, i) => {
        const row = {};
        for (const name of names) {
            const {values, texts} = columns[name];
            row[name] = texts.length && typeof values[i] === "number" ? texts[values[i]] : values[i];
        }
        return row;
    });
}

function themeButton() {
    const root = document.documentElement, button = make("button.end", {id: "theme", onclick: () => apply(root.dataset.theme !== "dark")});
    function apply(dark) {
        root.dataset.theme = dark ? "dark" : "light";
        button.textContent = dark ? "Light" : "Dark";
    }
    apply(matchMedia("(prefers-color-scheme: dark)").matches);
    return button;
}

// A long command shows only its first line until it is opened.
function typedCommand(command) {
    return command.length > 130 ? make("details.typed", make("summary", make("code", command))) : make("p.typed", make("code", command));
}

function pageHeader(data) {
    const remarks = [...data.remarks, ...data.differences ?? []];
    return make("header",
        make("div.row", make("h1", tag(data.verdict), data.title), make("span", data.totals), themeButton()),
        [...data.standings ?? [], data.overview?.headline].filter(Boolean).map(line => make("p.answer", line)),
        data.command && typedCommand(data.command),
        data.origin.map(line => make("p.soft", line)),
        remarks.length > 0 && make("div.remark.open", remarks.map(line => make("p", line))),
        make("nav.row"));
}

// `fields` maps a row's field to its name in the plural. `draw` gets the rows that are left and the
// choices, and returns the sections. Gives the elements, and a function that makes more choices.
function filtered(rows, fields, orders, draw) {
    const state = {words: "", order: orders[0]}, selects = new Map(), body = make("div"), tally = make("span.soft", {id: "tally"});
    function choose(changes) {
        Object.assign(state, changes);
        selects.forEach((select, field) => select.value = state[field] ?? "");
        const words = state.words.toLowerCase().split(/\s+/).filter(Boolean), chosen = [...selects.keys()].filter(field => state[field]);
        const fits = (row, field) => state[field] === "failing" ? hasFailed(row) : row[field] === state[field];
        const textOf = row => row.text ??= `${row.case} ${row.kernel} ${row.place} ${row.reason ?? ""}`.toLowerCase();
        const left = rows.filter(row => chosen.every(field => fits(row, field)) && words.every(word => textOf(row).includes(word)));
        tally.textContent = (left.length < rows.length ? `${left.length.toLocaleString("en")} of ` : "") + count(rows.length, "result");
        body.replaceChildren(...left.length ? draw(left, state).filter(Boolean) : [make("p", "No result matches.")]);
        queueMicrotask(listSections);
    }
    for (const [field, plural] of Object.entries(fields)) {
        const values = distinct(rows, row => field === "status" && hasFailed(row) ? "failing" : row[field]);
        const options = [["", `all ${plural}`], ...values.map(value => [value, value.length > 28 ? `\u2026${value.slice(-27)}` : value])];
        selects.set(field, choice(plural, options, value => choose({[field]: value})));
    }
    const search = make("input", {type: "search", placeholder: "Filter by shape, name or reason", "aria-label": "filter", oninput: event => choose({words: event.target.value})});
    choose({});
    return {choose, parts: [make("div.row.filters", search, [...selects.values()], choice("order", orders.map(order => [order, order]), order => choose({order})), tally), body]};
}

function listSections() {
    const links = [...document.querySelectorAll("section")].map(part => make("a", {href: `#${part.id}`}, part.firstChild.textContent));
    document.querySelector("nav").replaceChildren(...links);
}

// How much a result's time has moved since the run before. A changed verdict outranks any.
function change({history}) {
    const [before, now] = history.slice(-2);
    return before[1] !== now[1] ? 99 : Math.abs(Math.log(now[2] / before[2])) || 0;
}

function runSections(data, rows, state) {
    const timed = rows.filter(row => row.median_ns), roofs = data.devices.map(device => roofline(device, timed)).filter(Boolean);
    const swept = sweepPlots(data.sweeps, rows), plotted = new Set(swept.flatMap(plot => plot.rows));
    const isSweep = timed.every(row => plotted.has(row)), plots = isSweep ? swept : [...swept, ...scatterPlots(timed.filter(row => !plotted.has(row)))];
    const sizes = plots.length && section("sizes", "Rate against size", paged(plots, 4, "chart", rateChart, make("div.cards")));
    const tracked = rows.filter(row => row.history).sort((a, b) => change(b) - change(a));
    const historyCard = row => make("div.card", make("h3", `${row.label} on ${row.place}`), make("p.soft", row.case), historyCharts(row, data.runs));
    return [isSweep && sizes,
            section("cases", "Cases", caseList(rows, data, state)),
            roofs.length && section("rooflines", "Rooflines", make("div.cards", roofs)),
            !isSweep && sizes,
            tracked.length && section("history", "Over runs", make("p.soft", "Those that changed most since the run before come first."),
                                      paged(tracked, 4, "result", historyCard, make("div.cards")))];
}

function runPage(data, rows) {
    for (const item of [...rows, ...data.devices]) item.place = marked(item.place, item.software);
    data.mixesKernels = rows.some(row => !row.yours);
    data.colours = new Map(distinct(rows, row => row.device).map((device, i) => [device, colour(i)]));
    const verdictCard = ({word, title, lines: said}) => make("div.card", make("h3", tag(word), ` ${title}`), make("div.soft", lines(said)));
    const sumCard = ([title, sums]) => make("div.card", make("h3", title), sums.map(({place, words}) => make("p", make("b", place), ` ${words}`)));
    const devices = data.devices.map(({place, name, software, driver}) => `${place}: ${name}${software ? " (software)" : ""}; ${driver}`);
    const notes = [["Devices", [...devices, ...data.device_notes]], ["Warnings", data.warnings], ["Skipped", data.skips], ["Legend", data.legend]];
    const fields = {op: "ops", place: "devices", kernel: "kernels", dtype: "dtypes", status: "statuses"};
    const view = rows.length > 0 && filtered(rows, fields, [...CASE_ORDERS.keys()], (...choices) => runSections(data, ...choices));
    const nameOf = id => marked(id, data.devices.find(({device}) => device === id).software);
    const show = (op, id) => {
        view.choose({op, place: rows.find(row => row.device === id).place});
        document.querySelector("#cases")?.scrollIntoView();
    };
    return [failureSection(data.failures, "Failures"),
            data.verdicts.length > 0 && section("verdicts", "Verdicts", paged(data.verdicts, 10, "verdict", verdictCard)),
            view && overviewSection(data.overview, nameOf, show),
            data.sums && section("sums", "Totals", make("p.soft", "With the fastest right kernel for each case."), [...groupBy(data.sums, sum => sum.title)].map(sumCard)),
            view && view.parts,
            section("notes", "Notes", notes.filter(([, said]) => said.length).map(([heading, said]) =>
                make("div.card", make("h3", heading), paged(said, 30, "line", line => make("li", line), make("ul.soft")))))];
}

// The ratio of the times on a logarithmic scale, over the band that the threshold allows.
function ratioTrack(row, threshold, reach) {
    const place = ratio => 50 + 50 * Math.max(-1, Math.min(1, Math.log(ratio) / reach));
    const span = (a, b) => ({left: `${Math.min(place(a), place(b))}%`, width: `${Math.abs(place(b) - place(a))}%`});
    const background = {slower: "var(--fail)", faster: "var(--pass)"}[row.verdict] ?? "var(--soft)";
    return make("div.track", make("div.band", {style: span(1 / (1 + threshold), 1 + threshold)}), make("div.rule", {style: {left: "50%"}}),
                make("div.bar", {style: {...span(1, row.ratio), background}}), make("div.whisker", {style: span(row.ratio_low, row.ratio_high)}));
}

function comparisonPage(data, rows) {
    const reach = Math.min(largest(rows.map(row => row.ratio && 1.2 * Math.abs(Math.log(row.ratio))), 3 * Math.log1p(data.threshold) + 0.01), 2);
    const orders = new Map([["what gates first", (a, b) => b.gates - a.gates || b.ratio - a.ratio], ["most slowed first", (a, b) => (b.ratio ?? 1) - (a.ratio ?? 1)],
                            ["most sped up first", (a, b) => (a.ratio ?? 1) - (b.ratio ?? 1)]]);
    const entry = row => make("div.entry", tag(row.verdict),
        make("div", make("b", `${row.label} on ${row.place}`), ` ${row.case}`, make("div", row.figures),
             row.error_grew && make("div", tag("error grew"), ` ${row.error_grew}`),
             row.limit_loosened && make("div", tag("limit loosened"), ` ${row.limit_loosened}`)),
        row.ratio && ratioTrack(row, data.threshold, reach));
    const draw = (left, {order}) => [section("results", "Results", make("p.soft", "Bars to the right are slower. The band is the threshold."),
                                            paged(left.sort(orders.get(order)), 50, "result", entry, make("div.card")))];
    return [failureSection(data.failures, "New failures"),
            filtered(rows, {op: "ops", place: "devices", kernel: "kernels", verdict: "verdicts"}, [...orders.keys()], draw).parts];
}

function showPage(data) {
    document.title = `${data.verdict}: ${data.title}`;
    const body = (data.kind === "run" ? runPage : comparisonPage)(data, rowsOf(data.columns));
    document.querySelector("main").replaceWith(make("main", pageHeader(data), body));
    listSections();
}
