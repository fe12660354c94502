// Failures, with their maps.

const FAULTS = new Map([["x", ["wrong", "#e5484d"]], ["n", ["NaN or infinite", "#a855f7"]], ["u", ["never written", "#f5a524"]]]);

// A cell is solid if all of its elements are wrong, and pale if some are.
function errorMap(map, caption) {
    if (!map?.cells?.length) return null;
    const height = map.cells.length, width = map.cells[0].length, canvas = make("canvas.map", {width, height, role: "img"});
    const pen = canvas.getContext("2d"), seen = new Set();
    map.cells.forEach((line, row) => [...line].forEach((letter, column) => {
        const fault = FAULTS.get(letter.toLowerCase());
        pen.globalAlpha = !fault ? 0.18 : letter === letter.toLowerCase() ? 0.55 : 1;
        pen.fillStyle = fault?.[1] ?? "#8a94a3";
        pen.fillRect(column, row, 1, 1);
        if (fault) seen.add(fault);
    }));
    const side = Math.min(24, Math.floor(300 / width));
    Object.assign(canvas.style, {width: `${side * width}px`, height: `${Math.min(Math.max(side * height, 20), 160)}px`});
    const words = `${map.tensor}[${map.shape.join(", ")}]${map.cell[0] * map.cell[1] > 1 ? ` in cells of ${map.cell.join(" \u00d7 ")}` : ""}`;
    canvas.setAttribute("aria-label", `Where ${words} is wrong`);
    return make("figure", canvas, make("figcaption.soft", words, caption && `, of ${caption}`), legend([...seen]));
}

function failureCard(failure) {
    const {widest, original} = failure;
    return make("div.card.failure",
        make("h3", tag(failure.status), ` ${failure.kernel} on ${failure.place} `, make("span.soft", failure.extent)),
        make("div.evidence",
            make("div.words",
                make("p", failure.reason),
                failure.hint && make("p", `In most larger cases: ${failure.hint}`),
                failure.status !== "build_error" && make("p.soft", `${failure.shrunk ? "Smallest" : "Case"}: ${failure.case}`),
                original && make("p.soft", `Found in: ${original.case}`),
                failure.detail && make("pre", failure.detail),
                commandLine(failure.command)),
            widest ? errorMap(widest.map, widest.case) : errorMap(failure.map)));
}

function failureSection(failures, heading) {
    return failures.length ? section("failures", heading, paged(failures, 10, "failure", failureCard)) : null;
}
