// Draws the sections that eddies/section_viewer.py describes. Users' text only ever becomes text nodes.
"use strict";

const DAY_MS = 86400000, LONGEST_LINE_DAYS = 2.5, MOST_CASTS_FOR_BOLD_LINES = 400;
const MARGIN = { left: 34, right: 8, top: 6, bottom: 22 };
const TEXT = "#1f2933", UNSAMPLED = "#d9d9d9", MARK = "#007a45";

class SectionViewer {
  constructor(figure) {
    this.data = JSON.parse(figure.querySelector("script").textContent);
    this.part = (name) => figure.querySelector(`.${name}`);
    this.canvases = [...figure.querySelectorAll("canvas")];
    figure.querySelectorAll(".colours").forEach((bar, field) => {
      bar.style.background = `linear-gradient(to right, ${this.data.fields[field].colours})`;
    });
    this.part("buoy").append(...this.data.buoys.map((buoy) => new Option(buoy.name)));
    this.part("buoy").addEventListener("change", () => this.pickBuoy());
    this.part("view").addEventListener("change", () => this.draw());
    this.part("earlier").addEventListener("click", () => this.step(-1));
    this.part("later").addEventListener("click", () => this.step(1));
    figure.hidden = false;
    new ResizeObserver(() => this.draw()).observe(this.canvases[0].parentNode);
    this.pickBuoy();
  }

  async pickBuoy() {
    const buoy = this.data.buoys[this.part("buoy").selectedIndex];
    const [surfaces, ...shades] = await Promise.all([buoy.surfaces, ...buoy.shades].map(unpacked));
    // The reader may have picked another while this one was unpacked.
    if (buoy !== this.data.buoys[this.part("buoy").selectedIndex]) return;
    this.buoy = { ...buoy, surfaces, shades };
    this.views = [...buoy.periods, ...buoy.crossings];
    const group = (label, views) => {
      const options = Object.assign(document.createElement("optgroup"), { label });
      options.append(...views.map((view) => new Option(view.label)));
      return options;
    };
    this.part("view").replaceChildren(
      group("Months (crossings in each)", buoy.periods), group("Crossings", buoy.crossings));
    this.part("view").selectedIndex = buoy.opening;
    this.draw();
  }

  step(by) {
    const picker = this.part("view");
    picker.selectedIndex = (picker.selectedIndex + by + this.views.length) % this.views.length;
    this.draw();
  }

  draw() {
    if (!this.buoy) return;
    const view = this.views[this.part("view").selectedIndex];
    this.part("reading").textContent = view.text ?? "";
    this.canvases.forEach((canvas, field) => this.drawField(canvas, field, view));
  }

  drawField(canvas, field, view) {
    const width = canvas.clientWidth, height = canvas.clientHeight, pen = canvas.getContext("2d");
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = "12px system-ui, sans-serif";
    const across = width - MARGIN.left - MARGIN.right, down = height - MARGIN.top - MARGIN.bottom;
    const [first, last] = view.days;
    const x = (day) => MARGIN.left + (across * (day - first)) / (last - first);
    const y = (depth) => MARGIN.top + (down * depth) / view.bottom;
    const casts = [...this.buoy.days.keys()].filter(
      (cast) => this.buoy.spans[cast][1] > first - 1 && this.buoy.spans[cast][0] < last + 1);
    this.drawAxes(pen, x, y, view, across);
    pen.rect(MARGIN.left, MARGIN.top, across, down);
    pen.clip();
    pen.fillStyle = UNSAMPLED;
    pen.fill();
    this.drawCells(pen, x, y, casts, field);
    this.drawSurfaces(pen, x, y, casts);
    this.drawCrossings(pen, x, y, width - MARGIN.right);
  }

  drawAxes(pen, x, y, view, across) {
    Object.assign(pen, { fillStyle: TEXT, textAlign: "right", textBaseline: "middle" });
    for (let depth = 0; depth <= view.bottom; depth += view.bottom > 320 ? 100 : 50) {
      pen.fillText(depth ? depth : "0 m", MARGIN.left - 4, y(depth));
    }
    const [first, last] = view.days, every = Math.ceil(((last - first) * 90) / across);
    const spelling = { day: "numeric", month: "short", year: "2-digit", timeZone: "UTC" };
    Object.assign(pen, { textAlign: "left", textBaseline: "top" });
    for (let day = Math.ceil(first); x(day) < x(last) - 50; day += every) {
      pen.fillRect(x(day), y(view.bottom), 1, 5);
      const date = new Date(day * DAY_MS).toLocaleDateString("en-GB", spelling);
      pen.fillText(date, x(day), y(view.bottom) + 7);
    }
  }

  drawCells(pen, x, y, casts, field) {
    const { spans, depthEdges, shades } = this.buoy, levels = depthEdges.length - 1;
    const tops = depthEdges.map((depth) => Math.round(y(depth)));
    for (const cast of casts) {
      const [left, right] = spans[cast].map((day) => Math.round(x(day)));
      for (let level = 0; level < levels && right > left; level++) {
        const shade = shades[field][cast * levels + level];
        if (shade === MISSING) continue;
        pen.fillStyle = this.data.fields[field].colours[shade];
        pen.fillRect(left, tops[level], right - left, tops[level + 1] - tops[level]);
      }
    }
  }

  drawSurfaces(pen, x, y, casts) {
    const { days, surfaces } = this.buoy, count = surfaces.length / days.length;
    pen.beginPath();
    for (let surface = 0; surface < count; surface++) {
      let previous = -Infinity;
      for (const cast of casts) {
        const depth = surfaces[cast * count + surface];
        if (depth === MISSING) continue;
        const joined = days[cast] - previous < LONGEST_LINE_DAYS * this.data.thinning;
        pen[joined ? "lineTo" : "moveTo"](x(days[cast]), y(depth));
        previous = days[cast];
      }
    }
    const lineWidth = casts.length > MOST_CASTS_FOR_BOLD_LINES ? 0.25 : 0.7;
    Object.assign(pen, { strokeStyle: "#000000b0", lineWidth }).stroke();
  }

  // A number stands right of its box, or left of it at the edge. It gives way to an earlier one.
  drawCrossings(pen, x, y, rightEdge) {
    const taken = [];
    Object.assign(pen, { fillStyle: MARK, textAlign: "left", textBaseline: "bottom" });
    pen.font = "bold 13px system-ui, sans-serif";
    for (const { inside: [start, , end], core, thickness, clear, number } of this.buoy.crossings) {
      const top = y(core - thickness / 2), box = new Path2D();
      box.rect(x(start), top, x(end) - x(start), y(core + thickness / 2) - top);
      pen.setLineDash([]);
      Object.assign(pen, { strokeStyle: "#ffffffc0", lineWidth: 3.5 }).stroke(box);
      const width = pen.measureText(number).width + 3;
      const left = x(end) + 3 + width > rightEdge ? x(start) - width : x(end) + 3;
      if (!taken.some(([a, b, c]) => left < a + c && a < left + width && Math.abs(b - top) < 13)) {
        taken.push([left, top, width]);
        pen.strokeText(number, left, top + 4);
        pen.fillText(number, left, top + 4);
      }
      pen.setLineDash(clear ? [] : [4, 3]);
      Object.assign(pen, { strokeStyle: MARK, lineWidth: 1.8 }).stroke(box);
    }
  }
}

document.querySelectorAll("figure.viewer").forEach((figure) => new SectionViewer(figure));
