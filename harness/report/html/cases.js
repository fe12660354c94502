// Each case with its bars.

const hasFailed = row => row.status !== "pass" && row.status !== "skip";

const SOFTWARE_NOTE = "A * marks a device that is software on the CPU: its times say nothing about a real card.";

const marked = (place, isSoftware) => isSoftware ? place.replace(/^\S+/, "$&*") : place;

const rateOf = (row, byArithmetic, ns = row.median_ns) => 1e9 * (byArithmetic ? row.flops : row.bytes) / ns;

function rateText(row) {
    return perSecond(rateOf(row, row.by_arithmetic), row.by_arithmetic);
}

function resultDetails(row, data) {
    const facts = [
        row.median_ns && `Median ${timeText(row.median_ns)}, 95% interval ${timeText(row.low_ns)} to ${timeText(row.high_ns)}; ${rateText(row)}`,
        row.max_rel_error != null && `Error ${errorText(row.max_rel_error)}, limit ${errorText(row.error_limit ?? 0)}`,
        row.baseline_ratio && `${row.baseline_ratio.toFixed(2)} times the speed of ${row.baseline_kernel} on ${row.baseline_device}`,
        ...[...row.marks].map(letter => data.marks[letter]),
        row.warnings && `Warning: ${row.warnings}`,
        `Result ${row.id}: ${row.kernel} (${row.tier}) on ${row.device_name}`];
    return make("div.more", make("div.evidence",
        make("div.words", lines(facts.filter(Boolean)), row.detail && make("pre", row.detail), row.command && commandLine(row.command),
             row.history && historyCharts(row, data.runs)),
        errorMap(row.map)));
}

function resultLine(row, scale, data) {
    const share = ns => `${Math.min(100, 100 * ns / scale)}%`, ratio = row[data.ratios[0].key];
    const timed = () => [
        make("div.track", make(row.median_ns > scale ? "div.bar.cut" : "div.bar", {style: {width: share(row.median_ns), background: data.colours.get(row.device)}}),
             row.low_ns < scale && make("div.whisker", {style: {left: share(row.low_ns), width: share(Math.min(row.high_ns, scale) - row.low_ns)}})),
        make("b.figure", timeText(row.median_ns), row.marks && make("sup", ` ${row.marks}`)),
        make("span.figure.wide", rateText(row)),
        make("span.figure.wide", row.limit_share ? `${percent(row.limit_share)} ${row.bound === "memory" ? "mem" : "ops"}` : "\u2013"),
        make("span.figure.wide", {title: `limit ${errorText(row.error_limit ?? 0)}`}, row.max_rel_error == null ? "\u2013" : errorText(row.max_rel_error)),
        make("span.figure", ratio ? ratioText(ratio) : "\u2013")];
    const untimed = () => make("span.why", tag(row.status), " ", row.status === "pass" ? `error ${errorText(row.max_rel_error)}` : row.reason);
    const open = event => event.target.children.length === 1 && event.target.append(resultDetails(row, data));
    const standsOut = row.yours && data.mixesKernels;
    return make(standsOut ? "details.result.yours" : "details.result", {ontoggle: open},
                make("summary", make("span", row.place), make("span.name", {title: row.kernel}, shortName(row.label)), row.median_ns ? timed() : untimed()));
}

// A kernel that is far slower than the rest runs off the scale, so that it does not flatten them.
function caseCard(members, data, showsSkips) {
    const shown = showsSkips ? members : members.filter(row => row.status !== "skip");
    const rank = row => hasFailed(row) ? 0 : row.median_ns ?? Number.MAX_VALUE;
    const timed = shown.filter(row => row.median_ns), best = smallest(timed.map(row => row.median_ns));
    const scale = Math.min(12 * best, largest(timed.map(row => row.high_ns ?? row.median_ns)));
    const skipped = members.length - shown.length;
    return make("div.card.case", make("h3", members[0].case, skipped > 0 && make("span.soft", ` ${skipped} skipped`)),
                shown.sort((a, b) => rank(a) - rank(b)).map(row => resultLine(row, scale, data)));
}

// What a case is sorted by, lowest first.
const CASE_ORDERS = new Map([
    ["failures first", members => -members.some(hasFailed)],
    ["as they ran", () => 0],
    ["longest first", members => -(smallest(members.map(row => row.median_ns ?? Infinity)) % Infinity || 0)],
    ["furthest from the peak", members => largest(members.map(row => row.limit_share), 0) || 99],
    ["nearest the error limit", members => -largest(members.map(row => row.max_rel_error / row.error_limit), 0)],
]);

function caseList(rows, data, {order, status}) {
    const showsSkips = status === "skip", keyOf = CASE_ORDERS.get(order);
    const cases = [...groupBy(rows, row => row.case_index).values()]
        .filter(members => showsSkips || members.some(row => row.status !== "skip"))
        .map(members => [keyOf(members), members]).sort((a, b) => a[0] - b[0]);
    const headings = ["time", "rate", "of the peak", "error", data.ratios[0].heading].map(words => make("span.figure", words));
    return [rows.some(row => row.median_ns) && make("div.heading", make("span", "device"), make("span", "kernel"), make("span", "median and 95% interval"), headings),
            paged(cases, 12, "case", ([, members]) => caseCard([...members], data, showsSkips))];
}
