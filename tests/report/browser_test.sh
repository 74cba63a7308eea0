#!/bin/bash
# Chromium finds the findings and the map in the page, and takes a hostile description for text. The maps of
# large fabrics fit pages of every width.
# Usage: browser_test.sh IBWHY
set -euo pipefail
ibwhy=$1
tests=$(cd "$(dirname "$0")/.." && pwd)
browser=$(command -v chromium || command -v chromium-browser) || exit 77
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$ibwhy" explain "$tests/data/snapshot-v1.json" --format html --output "$scratch/report.html" || [[ $? == 2 ]]

options=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync "--user-data-dir=$scratch/profile" --enable-logging=stderr)
if ((EUID == 0)); then options+=(--no-sandbox); fi # it does not start as root otherwise
"$browser" "${options[@]}" --dump-dom "file://$scratch/report.html" >"$scratch/dom" 2>"$scratch/log"

for expected in 'id="finding-1"' '<path class="suspect ' 'class="pin ' '&lt;img src=x onerror="evil()"&gt;'; do
  grep -qF "$expected" "$scratch/dom" || { echo "the page lacks $expected" && exit 1; }
done
if grep -E '<(img|script|link|iframe)' "$scratch/dom"; then
  echo "the page has an element that loads or runs something" && exit 1
fi
# Chromium logs here what the page's own policy blocked, and any malformed SVG attribute.
if grep CONSOLE "$scratch/log"; then exit 1; fi

"$ibwhy" explain "$tests/golden/inputs/tools/ibdiagnet2.db_csv" --format html --output "$scratch/report.html" ||
  (($? < 3))
"$browser" "${options[@]}" --dump-dom "file://$scratch/report.html" >"$scratch/dom" 2>"$scratch/log"
sed -n '/<section id="rates"/,/<\/section>/p' "$scratch/dom" >"$scratch/plot"
grep -q 'href="#finding-1"' "$scratch/plot" || { echo "the plot leads to no finding" && exit 1; }
if grep CONSOLE "$scratch/log"; then exit 1; fi

# The report runs no script, so a page around it does the measuring.
# shellcheck source=scripts/lib/simulator.sh
source "$tests/../scripts/lib/simulator.sh"
sim_rails 2 16 4 gpu003.mlx5_1 gpu003.mlx5_6 | sed 's/leaf/row-b-compute-leaf-/g' >"$scratch/long-names.net"
sim_rails 4 4 4 gpu007.mlx5_1 gpu007.mlx5_6 >"$scratch/four-groups.net"
sim_fat_tree 16 16 4 >"$scratch/no-rails.net"
sim_fat_tree 6 6 2 4 >"$scratch/three-levels.net"
for fabric in "$scratch"/*.net; do
  "$ibwhy" explain "$fabric" --config /dev/null --format html --output "$scratch/report.html" || (($? < 3))
  for width in 1280 720 360; do
    echo "<iframe title=\"${fabric##*/}\" width=$width srcdoc=\""
    sed 's/&/\&amp;/g; s/"/\&quot;/g' "$scratch/report.html"
    echo '"></iframe>'
  done
done >"$scratch/frames.html"
cat >>"$scratch/frames.html" <<'HTML'
<script>
function faultsOf(frame) {
  const page = frame.contentDocument, faults = [];
  for (const part of [page.documentElement, ...page.querySelectorAll(".map, .rails ul")]) {
    if (part.scrollWidth > part.clientWidth + 8) faults.push(`${part.tagName} scrolls sideways`);
  }
  const map = page.querySelector(".map svg"), edge = map.getBoundingClientRect();
  if (frame.width > 1000 && edge.width < 0.8 * map.viewBox.baseVal.width) faults.push("the map is too small to read");
  for (const box of page.querySelectorAll(".box")) {
    const rim = box.querySelector("rect").getBoundingClientRect();
    if (rim.left < edge.left || rim.right > edge.right) faults.push(`${box.textContent} is outside the map`);
    for (const text of box.querySelectorAll("text")) {
      if (text.getBoundingClientRect().width > rim.width + 1) faults.push(`${text.textContent} is outside its box`);
    }
  }
  return faults;
}
onload = () => {
  const lines = [...document.querySelectorAll("iframe")].map(
      frame => `${frame.title} at ${frame.width}: ${faultsOf(frame).join("; ") || "fits"}`);
  document.body.textContent = `\n${lines.join("\n")}\n`;
};
</script>
HTML
"$browser" "${options[@]}" --dump-dom "file://$scratch/frames.html" >"$scratch/dom" 2>"$scratch/log"
if [[ $(grep -c ': fits$' "$scratch/dom") != 12 ]]; then head -n 20 "$scratch/dom" && exit 1; fi
