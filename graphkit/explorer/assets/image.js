// The map as a PNG file, with a title and its legend.
import { currentColouring } from "./colourings.js";
import { INK, MUTED, WHITE } from "./colours.js";
import { data } from "./data.js";
import { save } from "./downloads.js";
import { count, counted, fullName, shortened } from "./format.js";
import { legendKeys } from "./legend.js";
import { mapSize } from "./map.js";
import { FONT, paintMap } from "./paint.js";
import { drawScale } from "./scale.js";
import { state } from "./state.js";

const RATIO = 3; // enough for print
const HEIGHT = 640;
const SIDE = 240;
const MARGIN = 16;
const LINE = 18;

/** Writes down the side of the picture. */
class Column {
  top = MARGIN;

  constructor(context) {
    this.context = context;
  }

  line(text, indent = 0) {
    this.context.fillText(text, MARGIN + indent, this.top + 12, SIDE - MARGIN - indent);
    this.top += LINE;
  }

  paragraph(text, font, colour) {
    Object.assign(this.context, { font: `${font} ${FONT}`, fillStyle: colour });
    let line = "";
    for (const word of text.split(" ")) {
      if (line && this.context.measureText(line + word).width > SIDE - 2 * MARGIN) {
        this.line(line);
        line = "";
      }
      line += `${word} `;
    }
    this.line(line);
    this.top += LINE / 3;
  }

  key({ colour, label, figure }) {
    this.context.fillStyle = colour;
    this.context.fillRect(MARGIN, this.top + 3, 10, 10);
    Object.assign(this.context, { font: `12px ${FONT}`, fillStyle: INK });
    this.line(`${shortened(label, 26)}  ${figure ?? ""}`, 16);
  }

  async drawing(svg) {
    const image = new Image();
    const source = new XMLSerializer().serializeToString(svg);
    image.src = `data:image/svg+xml,${encodeURIComponent(source)}`;
    await image.decode();
    this.context.drawImage(image, MARGIN, this.top);
    this.top += image.height;
  }
}

/** Whatever keeps the picture from showing every dot in its colour. */
function limitsOfView({ classes }) {
  const only = classes[state.only]?.label;
  const filters = [only && `“${only}”`, state.community && `community ${state.community}`];
  const kept = filters.filter(Boolean).join(" in ");
  return [
    kept && `Filtered: only ${kept} is in colour. All other dots are faded.`,
    state.camera?.zoom > 1 && "Zoomed in: this is a part of the map.",
    data.points < data.accounts &&
      `The map has ${count(data.points)} of ${count(data.accounts)} accounts.`,
  ].filter(Boolean);
}

async function writeLegend(column, colouring) {
  const { resolution } = state;
  column.paragraph(counted(resolution.communities, "community", "communities"), "bold 15px", INK);
  column.paragraph(fullName(resolution), "12px", MUTED);
  if (data.simulated) {
    column.paragraph("The data is simulated.", "12px", MUTED);
  }
  for (const limit of limitsOfView(colouring)) {
    column.paragraph(limit, "12px", INK);
  }
  column.paragraph(colouring.title, "bold 12px", INK);
  if (colouring.scale) {
    await column.drawing(drawScale(colouring.scale));
  }
  for (const key of legendKeys(colouring)) {
    column.key(key);
  }
  column.top += LINE / 2;
  column.paragraph(colouring.note, "11px", MUTED);
}

export async function saveImage() {
  const colouring = currentColouring();
  const shown = mapSize();
  const size = { width: Math.round((HEIGHT * shown.width) / shown.height), height: HEIGHT };
  const [map, picture] = [0, 1].map(() => document.createElement("canvas"));
  paintMap(map, size, RATIO, colouring);
  Object.assign(picture, { width: map.width + RATIO * SIDE, height: map.height });
  const context = picture.getContext("2d");
  context.fillStyle = WHITE;
  context.fillRect(0, 0, picture.width, picture.height);
  context.drawImage(map, RATIO * SIDE, 0);
  context.scale(RATIO, RATIO);
  await writeLegend(new Column(context), colouring);
  picture.toBlob((blob) => save(blob, `map-${state.resolution.key}.png`));
}
