// Charts of points and lines.

function logAxis(values) {
    const low = Math.floor(Math.log10(smallest(values))), high = Math.max(Math.ceil(Math.log10(largest(values))), low + 1);
    const ticks = [];
    for (let power = low; power <= high; power += Math.ceil((high - low) / 5)) ticks.push(10 ** power);
    return {ticks, share: value => (Math.log10(value) - low) / (high - low)};
}

// From 0, so that a small change looks small.
function linearAxis(values, mostSteps = 3) {
    const most = largest(values, 0) || 1, power = 10 ** Math.floor(Math.log10(most / mostSteps));
    const step = power * [1, 2, 5, 10].find(factor => mostSteps * factor * power >= most), steps = Math.ceil(most / step);
    return {ticks: Array.from({length: steps + 1}, (_, i) => i * step), share: value => value / (steps * step)};
}

// With a tick at as many of the ascending `values` as there is room for.
function sweepAxis(values) {
    const low = values[0], high = values.at(-1), scale = low > 0 && high >= 8 * low ? Math.log : value => value;
    const share = value => (scale(value) - scale(low)) / (scale(high) - scale(low)), ticks = [low];
    for (const value of values)
        if (share(value) - share(ticks.at(-1)) > (String(value).length + 1) / 48) ticks.push(value);
    return {ticks, share, text: String};
}

// Writes each name once, at the nearest free place by one of its dots. Earlier dots go first.
function dotNames(dots, frame) {
    const taken = dots.map(({x, y}) => ({left: x - 3, right: x + 3, top: y - 3, bottom: y + 3})), drawn = [];
    const isFree = box => box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom &&
        !taken.some(other => box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom);
    const shifts = [0, -12, 12, -24, 24, -36, 36, -48, 48, -60, 60].flatMap(down => [1, -1].map(side => [side * (down ? 16 : 6), down]));
    for (const [name, alike] of [...groupBy(dots.filter(dot => dot.name), dot => dot.name)].slice(0, 24)) {
        const places = shifts.flatMap(([aside, down]) => alike.slice(0, 3).map(dot => {
            const x = dot.x + aside, y = dot.y + down, reach = 6 * name.length;
            return {dot, x, y, left: aside > 0 ? x : x - reach, right: aside > 0 ? x + reach : x, top: y - 6, bottom: y + 6};
        }));
        const place = places.find(isFree);
        if (!place) continue;
        const {dot, x, y} = place;
        taken.push(place);
        drawn.push(y !== dot.y && make("line.lead", {x1: dot.x, y1: dot.y, x2: x, y2: y, style: {stroke: dot.colour}}),
                   make("text.name", {x, y: y + 3.5, "text-anchor": x > dot.x ? "start" : "end", style: {fill: dot.colour}}, name));
    }
    return make("g", drawn);
}

// A series has `points` of {x, y, tip}, perhaps with `low`, `high`, a `name` and a `colour` of their
// own; a `colour`; and `joined`, `dashed`, `heavy` or `bare` (no dots). An axis has `ticks`, `share`
// and `text`. Earlier series lie on top.
function chart({title, x, y, series, width = 440, height = 250}) {
    const left = 80, right = 34, top = 10, bottom = x.title ? 36 : 20;
    const across = value => left + x.share(value) * (width - left - right);
    const up = value => height - bottom - Math.min(Math.max(y.share(value), 0), 1) * (height - top - bottom);
    const svg = make("svg.chart", {viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title},
        y.ticks.map(value => [make("line.axis", {x1: left, x2: width - right, y1: up(value), y2: up(value)}),
                              make("text", {x: left - 6, y: up(value) + 4, "text-anchor": "end"}, y.text(value))]),
        x.ticks.map(value => [make("line.axis", {x1: across(value), x2: across(value), y1: top, y2: height - bottom}),
                              make("text", {x: across(value), y: height - bottom + 14, "text-anchor": "middle"}, x.text(value))]),
        x.title && make("text", {x: (left + width - right) / 2, y: height - 4, "text-anchor": "middle"}, x.title));
    const dots = [];
    for (const {points, colour, joined, dashed, heavy, bare} of [...series].reverse()) {
        const taken = new Set(); // dots that would hide each other are drawn once
        const visible = points.filter(p => taken.size < taken.add(`${across(p.x) >> 1},${up(p.y) >> 1},${p.name}`).size);
        if (joined)
            svg.append(make("polyline.line", {points: visible.map(p => `${across(p.x)},${up(p.y)}`).join(" "),
                                              style: {stroke: colour, strokeDasharray: dashed ? "4 3" : "", strokeWidth: heavy ? 3 : ""}}));
        for (const p of bare ? [] : visible) {
            if (p.high > p.low)
                svg.append(make("line.interval", {x1: across(p.x), x2: across(p.x), y1: up(p.low), y2: up(p.high), style: {stroke: colour}}));
            svg.append(make("circle", {cx: across(p.x), cy: up(p.y), r: 3, style: {fill: p.colour ?? colour, fillOpacity: 0.85}},
                            make("title", p.tip)));
        }
        if (!bare) dots.unshift(visible.map(p => ({x: across(p.x), y: up(p.y), name: p.name, colour})));
    }
    svg.append(dotNames(dots.flat(), {left, right: width, top: 0, bottom: height - bottom}));
    return svg;
}

function tipOf(row) {
    return `${row.label} on ${row.place}\n${row.case}\n${timeText(row.median_ns)}, ${rateText(row)}`;
}

// Colours the groups, and lumps together those that come after the seventh.
function colouredGroups(rows, nameOf) {
    const names = distinct(rows, nameOf), kept = names.length > 8 ? names.slice(0, 7) : names;
    const groups = groupBy(rows, row => kept.includes(nameOf(row)) ? nameOf(row) : "others");
    return [...groups].map(([name, members]) => ({name, members, colour: colour(kept.includes(name) ? kept.indexOf(name) : 7)}));
}

function roofline(device, rows) {
    const dots = rows.filter(row => row.place === device.place && row.median_ns && row.flops > 0 && row.bytes > 0);
    if (!dots.length || !device.bandwidth) return null;
    const uses = dtypes => dots.some(row => dtypes.includes(row.dtype));
    const peaks = [["f32", device.f32_flops], ["f64", uses(["f64"]) && device.f64_flops],
                   ["matrix", uses(["f16", "bf16"]) && device.matrix_flops]].filter(([, peak]) => peak);
    const rate = row => rateOf(row, true);
    const x = logAxis([...dots.map(row => row.flops / row.bytes), ...peaks.map(([, peak]) => 2 * peak / device.bandwidth)]);
    const first = x.ticks[0], last = 10 ** (Math.log10(first) + 1 / x.share(10 * first));
    const y = logAxis([...dots.map(rate), ...peaks.map(([, peak]) => peak), first * device.bandwidth]);
    const roofs = peaks.map(([name, peak]) => ({
        joined: true, bare: true, dashed: name !== "f32", colour: "var(--ink)",
        points: [{x: first, y: first * device.bandwidth}, {x: peak / device.bandwidth, y: peak}, {x: last, y: peak}]}));
    const hasOneOp = dots.every(row => row.op === dots[0].op);
    const nameOf = row => hasOneOp || row.yours ? shortName(row.label) : row.op;
    const alike = groupBy(dots, nameOf), weight = row => alike.get(nameOf(row)).length;
    const groups = colouredGroups([...dots].sort((a, b) => b.yours - a.yours || weight(b) - weight(a) || rate(b) - rate(a)), nameOf);
    const series = groups.map(({members, colour}) => ({colour, points: members.map(row => ({x: row.flops / row.bytes, y: rate(row), name: nameOf(row), tip: tipOf(row)}))}));
    return make("div.card", make("h3", `${device.place}: ${device.name}`), make("p.soft", device.peaks),
        chart({title: `Roofline of ${device.place}`, series: [...series, ...roofs], height: 300,
               x: {...x, title: "operations a byte", text: value => String(Number(value.toPrecision(1)))},
               y: {...y, text: value => perSecond(value, true)}}),
        legend(groups.map(group => [group.name, group.colour])));
}

// A line for each kernel and device: the user's first, and then from the fastest down. `rows` may
// have failures, which are marked on the axis.
function rateChart({title, rows, sizeOf, x, byArithmetic, joined}) {
    const timed = rows.filter(row => row.median_ns), nameOf = row => `${shortName(row.label)} on ${row.place}`;
    const rate = (row, ns) => rateOf(row, byArithmetic, ns);
    const groups = colouredGroups([...timed].sort((a, b) => b.yours - a.yours || sizeOf(b) - sizeOf(a) || a.median_ns - b.median_ns), nameOf);
    const series = groups.map(({name, members, colour}) => ({
        colour, joined: joined && name !== "others", heavy: members[0].yours,
        points: members.map(row => ({x: sizeOf(row), y: rate(row), low: rate(row, row.high_ns), high: rate(row, row.low_ns), tip: tipOf(row)}))}));
    const failed = rows.filter(hasFailed).map(row => ({x: sizeOf(row), y: 0, name: `${shortName(row.label)} fails`, tip: `${nameOf(row)}\n${row.case}\n${row.reason}`}));
    return make("div.card", make("h3", title),
        chart({title: `Rate against size for ${title}`, series: [{colour: "var(--fail)", points: failed}, ...series], x,
               y: {...linearAxis(timed.map(row => rate(row)), 6), text: value => value ? perSecond(value, byArithmetic) : "0"}}),
        legend(groups.map(group => [group.name, group.colour])));
}

// What rateChart takes, for each sweep that `rows` have two timed points of.
function sweepPlots(sweeps, rows) {
    const byCase = groupBy(rows, row => row.case_index);
    return sweeps.map(({title, axis, by_arithmetic, points}) => {
        const sizes = new Map(points.filter(([index]) => byCase.has(index)).map(([index, at]) => [index, Number(at)]));
        return {title, rows: [...sizes.keys()].flatMap(index => byCase.get(index)), sizeOf: row => sizes.get(row.case_index),
                x: {...sweepAxis([...sizes.values()]), title: axis}, byArithmetic: by_arithmetic, joined: true};
    }).filter(({rows, sizeOf}) => distinct(rows.filter(row => row.median_ns), sizeOf).length > 1);
}

// The same for cases that form no sweep. Their size is arithmetic where that binds the largest, and else traffic.
function scatterPlots(timed) {
    return [...groupBy(timed, row => `${row.op} ${row.dtype}`)].filter(([, rows]) => distinct(rows, row => row.bytes).length > 1).map(([title, rows]) => {
        const byArithmetic = rows.reduce((a, b) => b.flops > a.flops ? b : a).by_arithmetic, sizeOf = row => Math.max(byArithmetic ? row.flops : row.bytes, 1);
        return {title, rows, sizeOf, byArithmetic,
                x: {...logAxis(rows.map(sizeOf)), title: byArithmetic ? "arithmetic" : "least traffic", text: byArithmetic ? workText : bytesText}};
    });
}

// A point of a history is [run, passed, median, low, high, error].
function historyCharts(row, runs) {
    const last = runs.length - 1, ticks = distinct([0, last >> 1, last], index => index);
    const x = {ticks, share: index => index / last, text: index => `run ${runs[index].id}`};
    const draw = (title, text, pointOf) => {
        const points = row.history.map(point => {
            const run = runs[point[0]], figures = pointOf(point);
            const tip = [`Run ${run.id}`, run.label, run.started_at, run.git_commit?.slice(0, 12), !point[1] && "failed", figures.y != null && text(figures.y)];
            return {...figures, x: point[0], colour: point[1] ? null : "var(--fail)", tip: tip.filter(Boolean).join("\n")};
        });
        const sound = points.filter(p => !p.colour && p.y != null);
        const y = {...linearAxis(sound.map(p => p.high ?? p.y)), text}, ceiling = y.ticks.at(-1);
        const failed = points.filter(p => p.colour).map(p => ({...p, y: ceiling, high: null}));
        return make("div", make("p.soft", title, failed.length > 0 && "; red runs failed"),
                    chart({title, x, y, width: 280, height: 120, series: [{points: failed}, {points: sound, joined: true, colour: colour(0)}]}));
    };
    return make("div.pair", row.history.some(point => point[2]) && draw("time", timeText, ([, , y, low, high]) => ({y, low, high})),
                draw("error", errorText, point => ({y: point[5]})));
}
