// The text in an element, in the lines that a reader of its markup would see.

const BLOCKS = ["div", "li", "p", "pre", "tr"];
const NO_BREAK_SPACE = "\u00a0";

/**
 * An editor writes each line as a paragraph, or ends it with `<br>`. Any line break or indentation beside those is only
 * the layout of the HTML.
 * @param {Element} element
 */
export function textOf(element) {
  if (!element.querySelector(["br", ...BLOCKS].join())) return element.textContent;
  const lines = [""];
  const endLine = () => lines.push("");
  const endBlock = () => /[^ \t\r\n]/.test(lines[lines.length - 1]) && endLine();

  /** @param {Node} node */
  function read(node) {
    if (node instanceof Text) {
      // The spaces of a `<pre>` are meant, and may be dead cells.
      const isExact = node.parentElement?.closest("pre");
      lines[lines.length - 1] += isExact ? node.data.replaceAll(" ", NO_BREAK_SPACE) : node.data;
    }
    if (!(node instanceof Element)) return;
    if (node.localName === "br") endLine();
    if (BLOCKS.includes(node.localName)) endBlock();
    node.childNodes.forEach(read);
    if (BLOCKS.includes(node.localName)) endBlock();
    if (node.localName === "td") lines[lines.length - 1] += " ";
  }
  element.childNodes.forEach(read);
  const trimmed = lines.map((line) => line.replace(/^[ \t\r\n]+|[ \t\r\n]+$/g, "").replace(/\n[ \t]+/g, "\n"));
  return trimmed.join("\n").replaceAll(NO_BREAK_SPACE, " ");
}
