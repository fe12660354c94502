// Charts of points and lines.

function logAxis(values) {
    const low = Math.floor(Math.log10(smallest(values))), high = Math.max(Math.ceil(Math.log10(largest(values))), low + 1);
    const ticks = [];
    for (let power = low; power <= high; power += Math.ceil((high - low) / 5)) ticks.push(10 ** power);
    return {ticks, share: value => (Math.log10(value) - low) / (high - low)};
}

// From 0, so that a small change looks small.
function linearAxis(values) {
    const most = largest(values, 0) || 1, power = 10 ** Math.floor(Math.log10(most / 3));
    const step = power * [1, 2, 5, 10].find(factor => 3 * factor * power >= most), steps = Math.ceil(most / step);
    return {ticks: Array.from({length: steps + 1}, (_, i) => i * step), share: value => value / (steps * step)};
}

// A series has `points` of {x, y, tip}, perhaps with `low`, `high` and a `colour` of their own; a
// `colour`; and `joined`, `dashed` or `bare` (no dots). An axis has `ticks`, `share` and `text`.
function chart({title, x, y, series, width = 440, height = 250}) {
    const left = 76, right = 34, top = 10, bottom = x.title ? 36 : 20;
    const across = value => left + x.share(value) * (width - left - right);
    const up = value => height - bottom - Math.max(y.share(value), 0) * (height - top - bottom);
    const svg = make("svg.chart", {viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title},
        y.ticks.map(value => [make("line.axis", {x1: left, x2: width - right, y1: up(value), y2: up(value)}),
                              make("text", {x: left - 6, y: up(value) + 4, "text-anchor": "end"}, y.text(value))]),
        x.ticks.map(value => [make("line.axis", {x1: across(value), x2: across(value), y1: top, y2: height - bottom}),
                              make("text", {x: across(value), y: height - bottom + 14, "text-anchor": "middle"}, x.text(value))]),
        x.title && make("text", {x: (left + width - right) / 2, y: height - 4, "text-anchor": "middle"}, x.title));
    for (const {points, colour, joined, dashed, bare} of series) {
        const taken = new Set(); // dots that would hide each other are drawn once
        const visible = points.filter(p => taken.size < taken.add(`${across(p.x) >> 1},${up(p.y) >> 1}`).size);
        if (joined)
            svg.append(make("polyline.line", {points: visible.map(p => `${across(p.x)},${up(p.y)}`).join(" "),
                                              style: {stroke: colour, strokeDasharray: dashed ? "4 3" : ""}}));
        for (const p of bare ? [] : visible) {
            if (p.high > p.low)
                svg.append(make("line", {x1: across(p.x), x2: across(p.x), y1: up(p.low), y2: up(p.high), style: {stroke: colour}}));
            svg.append(make("circle", {cx: across(p.x), cy: up(p.y), r: 3, style: {fill: p.colour ?? colour, fillOpacity: 0.85}},
                            make("title", p.tip)));
        }
    }
    return svg;
}

function tipOf(row) {
    return `${row.label} on ${row.place}\n${row.case}\n${timeText(row.median_ns)}`;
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
    const rate = row => 1e9 * row.flops / row.median_ns;
    const x = logAxis([...dots.map(row => row.flops / row.bytes), ...peaks.map(([, peak]) => 2 * peak / device.bandwidth)]);
    const first = x.ticks[0], last = 10 ** (Math.log10(first) + 1 / x.share(10 * first));
    const y = logAxis([...dots.map(rate), ...peaks.map(([, peak]) => peak), first * device.bandwidth]);
    const roofs = peaks.map(([name, peak]) => ({
        joined: true, bare: true, dashed: name !== "f32", colour: "var(--ink)",
        points: [{x: first, y: first * device.bandwidth}, {x: peak / device.bandwidth, y: peak}, {x: last, y: peak}]}));
    const groups = colouredGroups(dots, row => row.op);
    const series = groups.map(({members, colour}) => ({colour, points: members.map(row => ({x: row.flops / row.bytes, y: rate(row), tip: tipOf(row)}))}));
    return make("div.card", make("h3", `${device.place}: ${device.name}`), make("p.soft", device.peaks),
        chart({title: `Roofline of ${device.place}`, series: [...roofs, ...series],
               x: {...x, title: "operations a byte", text: value => String(Number(value.toPrecision(1)))},
               y: {...y, text: value => `${workText(value)}/s`}}),
        legend(groups.map(group => [group.name, group.colour])));
}

// Of one op and dtype. Size is arithmetic where that binds the largest case, and else traffic.
function sizeChart(rows) {
    const biggest = rows.reduce((a, b) => b.flops > a.flops ? b : a), byWork = biggest.flops >= 8 * biggest.bytes;
    const size = row => Math.max(byWork ? row.flops : row.bytes, 1), name = `${biggest.op} ${biggest.dtype}`;
    const ranked = [...rows].sort((a, b) => size(b) - size(a) || a.median_ns - b.median_ns);
    const groups = colouredGroups(ranked, row => `${shortName(row.label)} on ${row.place}`);
    const series = groups.map(({name, members, colour}) => ({
        colour, joined: name !== "others",
        points: members.map(row => ({x: size(row), y: row.median_ns, low: row.low_ns, high: row.high_ns, tip: tipOf(row)}))}));
    return make("div.card", make("h3", name),
        chart({title: `Time against size for ${name}`, series: series.reverse(),
               x: {...logAxis(rows.map(size)), title: byWork ? "arithmetic" : "least traffic", text: byWork ? workText : bytesText},
               y: {...logAxis(rows.map(row => row.median_ns)), text: timeText}}),
        legend(groups.map(group => [group.name, group.colour])));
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
                    chart({title, x, y, width: 280, height: 120, series: [{points: sound, joined: true, colour: colour(0)}, {points: failed}]}));
    };
    return make("div.pair", row.history.some(point => point[2]) && draw("time", timeText, ([, , y, low, high]) => ({y, low, high})),
                draw("error", errorText, point => ({y: point[5]})));
}
