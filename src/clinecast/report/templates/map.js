// Draws the maps that maps/field_map.py describes. Users' text only ever becomes text nodes or ink.
"use strict";

const INK = "#1f2933", FAINT = "#66727f", SEA = "#f4f7f9", LAND = "#d9d3c5", COAST = "#645f55";
const FONT_PX = 12, MOST_NAMED_STATIONS = 20, LONGEST_LABEL = 40, REACH_OF_POINTER_PX = 24;

// Dark lines edged with light ones, which show on any colour.
function hatching(pen, sharpness) {
  const tile = document.createElement("canvas");
  const side = (tile.width = tile.height = Math.round(7 * sharpness));
  const lines = new Path2D(`M${-side} ${side}L${side} ${-side}M0 ${side}L${side} 0` +
    `M0 ${2 * side}L${2 * side} 0`);
  const brush = tile.getContext("2d");
  for (const [colour, width] of [["#ffffff70", 2], ["#000000b0", 0.9]]) {
    Object.assign(brush, { strokeStyle: colour, lineWidth: width * sharpness }).stroke(lines);
  }
  const pattern = pen.createPattern(tile, "repeat");
  pattern.setTransform(new DOMMatrix().scale(1 / sharpness));
  return pattern;
}

class FieldMap {
  static async open(figure) {
    const map = JSON.parse(figure.querySelector("script").textContent);
    for (const key of ["centres", "cells", "positions"]) map[key] = await unpacked(map[key]);
    for (const layer of map.layers) {
      for (const key of ["values", "hatched"]) layer[key] = await unpacked(layer[key]);
    }
    return new FieldMap(figure, map);
  }

  constructor(figure, map) {
    this.map = map;
    this.count = map.centres.length / 2;
    this.part = (name) => figure.querySelector(`.${name}`);
    this.canvas = this.part("sea");
    this.pen = this.canvas.getContext("2d");
    this.pointed = null;
    this.level = map.firstLevel;
    this.offer("layer", map.layers.map((layer) => layer.title), 0);
    this.offer("step", map.steps, 0);
    this.part("level").addEventListener("change", (event) => (this.level = event.target.value));
    figure.addEventListener("change", () => this.draw());
    for (const kind of ["pointermove", "pointerdown"]) {
      this.canvas.addEventListener(kind, (event) => this.point(event));
    }
    figure.hidden = false;
    this.draw();
    new ResizeObserver(() => this.canvas.clientWidth !== this.width && this.draw()).observe(figure);
  }

  offer(name, choices, chosen) {
    const select = this.part(name);
    const offered = Array.from(select.options, (option) => option.value);
    if (JSON.stringify(offered) !== JSON.stringify(choices)) {
      select.replaceChildren(...choices.map((choice) => new Option(choice, choice)));
    }
    select.selectedIndex = Math.max(chosen, 0);
    select.parentElement.hidden = choices.length < 2;
  }

  // Reads the controls, and takes the values that they pick.
  pick() {
    const layer = (this.layer = this.map.layers[this.part("layer").selectedIndex]);
    const level = Math.max(layer.levels.indexOf(this.level), 0);
    const step = this.part("step").selectedIndex;
    this.offer("level", layer.levels, level);
    const first = (step * Math.max(layer.levels.length, 1) + level) * this.count;
    this.values = Array.from(layer.values.subarray(first, first + this.count), (value) =>
      value === MISSING ? NaN : value / 10 ** layer.decimals);
    this.hatched = layer.hatched?.subarray(first, first + this.count) ?? [];
    const known = this.values.filter(Number.isFinite);
    this.isEmpty = !known.length;
    const fitted = [Math.min(...known), Math.max(...known)];
    [this.low, this.high] = layer.scale ?? (layer.limit ? [-layer.limit, layer.limit] : fitted);
    this.title = [layer.title, layer.levels[level]?.toLowerCase(), this.map.steps[step]]
      .filter(Boolean).join(", ");
  }

  draw() {
    const { map, pen, canvas } = this;
    this.pick();
    this.width = canvas.clientWidth;
    this.scale = this.width / map.width;
    this.height = map.height * this.scale;
    this.radius = Math.max(3, Math.min(11, this.width / 30, this.width / 6 / this.count ** 0.5));
    // At least twice the screen's pixels, so that it prints sharply.
    const sharpness = Math.max(devicePixelRatio, 2);
    canvas.width = this.width * sharpness;
    canvas.height = this.height * sharpness;
    pen.scale(sharpness, sharpness);
    pen.lineJoin = "round";
    pen.fillStyle = SEA;
    pen.fillRect(0, 0, this.width, this.height);

    const land = this.scaled(map.land), hatch = hatching(pen, sharpness);
    pen.fillStyle = LAND;
    pen.fill(land, "evenodd");
    if (map.cells) {
      this.drawCells(hatch);
      // A veil: where a model's coast is not the real one, its values still show through.
      pen.fillStyle = `${LAND}c8`;
      pen.fill(land, "evenodd");
    }
    for (const line of map.graticule) this.stroke(this.scaled(line.path), "#00000018", 1);
    this.stroke(land, COAST, 0.7);
    for (const area of map.areas) this.emphasise(this.scaled(area.path));
    if (!map.cells) this.drawStations(hatch);
    if (map.marked) this.emphasise(this.disc(map.marked, this.radius + 4));
    this.drawLabels();
    this.drawKey();
    this.tell();
  }

  drawCells(hatch) {
    const { pen, scale } = this;
    const byColour = new Map(), unskilled = [];
    this.values.forEach((value, place) => {
      const colour = this.colour(value);
      if (!byColour.has(colour)) byColour.set(colour, []);
      byColour.get(colour).push(place);
      if (this.isHatched(place)) unskilled.push(place);
    });
    const outline = (places) => {
      const path = new Path2D();
      for (const place of places) {
        const corners = this.map.cells.subarray(8 * place, 8 * place + 8);
        path.moveTo(corners[6] * scale, corners[7] * scale);
        for (let at = 0; at < 8; at += 2) path.lineTo(corners[at] * scale, corners[at + 1] * scale);
      }
      return path;
    };
    for (const [colour, places] of byColour) {
      const path = outline(places);
      pen.fillStyle = colour;
      pen.fill(path);
      // Without an edge, the sea would show through between cells.
      this.stroke(path, colour, 0.5);
    }
    pen.fillStyle = hatch;
    pen.fill(outline(unskilled));
  }

  drawStations(hatch) {
    this.values.forEach((value, place) => {
      const isMissing = Number.isNaN(value);
      const disc = this.disc(this.centre(place), isMissing ? 2 : this.radius);
      for (const fill of [this.colour(value), ...(this.isHatched(place) ? [hatch] : [])]) {
        this.pen.fillStyle = fill;
        this.pen.fill(disc);
      }
      this.stroke(disc, isMissing ? FAINT : INK, 0.8);
    });
  }

  // A label takes the first free side of its point, inside the map, or is left out.
  drawLabels() {
    const { map, pen, radius } = this;
    const stations = map.cells ? [] : this.values.map((_, place) => this.centre(place));
    const taken = stations.map(([x, y]) =>
      [x * this.scale - radius, y * this.scale - radius, 2 * radius, 2 * radius]);
    const label = (name, point, gap, colour, weight) => {
      const text = name.length > LONGEST_LABEL ? `${name.slice(0, LONGEST_LABEL - 1)}…` : name;
      pen.font = `${weight} ${FONT_PX}px system-ui, sans-serif`;
      const w = pen.measureText(text).width, h = FONT_PX;
      const [x, y] = Array.from(point, (units) => units * this.scale);
      const sides = [[-w / 2, -gap - h], [gap, -h / 2], [-gap - w, -h / 2], [-w / 2, gap]];
      // An area is named on its own middle, as any side may lie in its neighbour.
      if (!gap) sides.unshift([-w / 2, -h / 2]);
      const free = sides.map(([dx, dy]) => [x + dx, y + dy]).find(([left, top]) =>
        left >= 0 && top >= 0 && left + w <= this.width && top + h <= this.height &&
        !taken.some(([a, b, c, d]) => left < a + c && a < left + w && top < b + d && b < top + h));
      if (!free) return;
      taken.push([...free, w, h]);
      Object.assign(pen, { textBaseline: "top", strokeStyle: "#ffffffd0", lineWidth: 3 });
      pen.strokeText(text, ...free);
      pen.fillStyle = colour;
      pen.fillText(text, ...free);
    };
    for (const area of map.areas) label(area.name, area.at, 0, INK, "bold");
    if (map.names && this.count <= MOST_NAMED_STATIONS) {
      stations.forEach((point, place) => label(map.names[place], point, radius + 6, INK, "normal"));
    }
    for (const line of map.graticule) label(line.name, line.at, 3, FAINT, "normal");
  }

  drawKey() {
    const { layer, low, high } = this;
    const title = `${this.title}${layer.unit ? ` (${layer.unit})` : ""}`;
    this.part("title").textContent = this.isEmpty ? `${this.title}: no values` : title;
    this.canvas.setAttribute("aria-label", `Map: ${title}`);
    this.part("scale").hidden = this.isEmpty;
    this.part("colours").style.background = `linear-gradient(to right, ${layer.colours})`;
    const ticks = this.part("ticks").children;
    [low, (low + high) / 2, high].forEach((value, at) => (ticks[at].textContent = this.number(value)));
    this.part("hatch").hidden = !this.values.some((_, place) => this.isHatched(place));
  }

  point(event) {
    const away = (place) => {
      const [x, y] = this.centre(place);
      return Math.hypot(x * this.scale - event.offsetX, y * this.scale - event.offsetY);
    };
    let nearest = 0;
    for (let place = 1; place < this.count; place++) if (away(place) < away(nearest)) nearest = place;
    const corners = this.map.cells?.subarray(8 * nearest, 8 * nearest + 8);
    const reach = corners
      ? Math.hypot(corners[0] - corners[4], corners[1] - corners[5]) * this.scale / 2 + 2
      : REACH_OF_POINTER_PX;
    this.pointed = away(nearest) <= reach ? nearest : null;
    this.tell();
  }

  // Says the value under the pointer.
  tell() {
    const place = this.pointed, reading = this.part("reading");
    if (place === null) {
      reading.textContent = "Point at a place, or tap it, for its value.";
      return;
    }
    const [lon, lat] = this.map.positions.subarray(2 * place, 2 * place + 2);
    const name = this.map.names?.[place] ??
      `${Math.abs(lat) / 100}°${lat < 0 ? "S" : "N"} ${Math.abs(lon) / 100}°${lon < 0 ? "W" : "E"}`;
    const value = this.values[place];
    const amount = Number.isNaN(value) ? "no value" : `${this.number(value)} ${this.layer.unit}`;
    reading.textContent = `${name}: ${amount.trim()}${this.isHatched(place) ? ", no skill" : ""}`;
  }

  number(value) {
    return `${this.layer.limit && value > 0 ? "+" : ""}${value.toFixed(this.layer.decimals)}`;
  }

  colour(value) {
    if (Number.isNaN(value)) return SEA;
    const { colours } = this.layer;
    const share = this.high > this.low ? (value - this.low) / (this.high - this.low) : 0.5;
    return colours[Math.round(Math.min(Math.max(share, 0), 1) * (colours.length - 1))];
  }

  isHatched(place) {
    return Boolean(this.hatched[place]) && !Number.isNaN(this.values[place]);
  }

  centre(place) {
    return this.map.centres.subarray(2 * place, 2 * place + 2);
  }

  disc([x, y], radius) {
    const path = new Path2D();
    path.arc(x * this.scale, y * this.scale, radius, 0, 2 * Math.PI);
    return path;
  }

  scaled(outline) {
    const path = new Path2D();
    path.addPath(new Path2D(outline), new DOMMatrix().scale(this.scale));
    return path;
  }

  stroke(path, colour, width) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width }).stroke(path);
  }

  emphasise(path) {
    this.stroke(path, "#ffffffc0", 3.5);
    this.stroke(path, INK, 1.6);
  }
}

document.querySelectorAll("figure.map").forEach(FieldMap.open);
