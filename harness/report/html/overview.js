// Ops against devices: verdicts, and which is fastest by how much.

// Of many, only the first, and how many more there are.
function kernelNames(names) {
    return names.length > 2 ? `${shortName(names[0])} +${names.length - 1}` : names.map(shortName).join(", ");
}

// From the case in which the device is nearest to the fastest to that in which it is furthest.
function spreadOf(cell) {
    const [least, most] = cell.ratio >= 1 ? [cell.least, cell.most] : [1 / cell.most, 1 / cell.least];
    return cell.words && most > 1.1 * least && make("small.spread", ` ${ratioText(least)} to ${ratioText(most)}`);
}

function overviewCell(cell, row, over, choose) {
    if (!cell.ran) return make("td", "\u2013");
    const speed = cell.words.replace(/(\d)x/, "$1\u00d7"), tone = cell.failed ? "bad" : cell.leads || !speed ? "good" : "plain";
    const verdict = cell.failed ? `${cell.failed} of ${cell.ran} failed` : `${cell.ran} passed`;
    const caveats = [kernelNames(cell.failing), speed && cell.failed && `right kernels: ${speed}`, speed && cell.compared < row.cases && `in ${cell.compared} of ${row.cases} cases`];
    const facts = cell.failed ? [] : [kernelNames(cell.kernels), cell.speedup && `${ratioText(cell.speedup)} ${over}`];
    return make("td", make(`button.${tone}`, {onclick: choose, title: `${verdict}. Show these results.`},
        make("b", cell.failed || !speed ? verdict : speed), !cell.failed && spreadOf(cell),
        caveats.filter(Boolean).map(words => make("small", words)),
        make(cell.lower_precision ? "small" : "small.facts", facts.filter(Boolean).join(" \u00b7 ")),
        speed && make("span.meter", {style: {width: `${Math.min(100, 100 / cell.ratio)}%`}})));
}

// Failures come first, and then the ops in which the devices differ most.
function interestOf({cells}) {
    return cells.some(cell => cell.failed) ? Number.MAX_VALUE : largest(cells.map(cell => cell.ratio), 0);
}

// `choose` gets an op and a device.
function overviewSection({devices, rows, over}, nameOf, choose) {
    const compares = rows.some(row => row.cells.some(cell => cell.leads));
    const caption = [compares && "Each device's best right kernel against the fastest device's, as the geometric mean of the cases that both ran.",
                     rows.some(row => row.cells.some(cell => cell.words.endsWith("?"))) && "A ? is within the noise.",
                     devices.some(device => nameOf(device).endsWith("*")) && SOFTWARE_NOTE];
    return section("grid", compares ? "Which device is fastest" : "Ops and devices", make("p.soft", caption.filter(Boolean).join(" ")),
        make("div.card.scroll", make("table.grid",
            make("thead", make("tr", make("td"), devices.map(device => make("th", {scope: "col"}, nameOf(device))))),
            make("tbody", [...rows].sort((a, b) => interestOf(b) - interestOf(a)).map(row => make("tr", make("th", {scope: "row"}, row.op, make("small.soft", count(row.cases, "case"))),
                row.cells.map((cell, i) => overviewCell(cell, row, over, () => choose(row.op, devices[i])))))))));
}
