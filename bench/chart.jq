# Draws reports of `clcoll_bench --json` as an SVG, with a panel for each:
#   jq --slurp --raw-output --from-file bench/chart.jq docs/benchmarks/*.json >docs/img/speed.svg

def headline: IN("vector_cos", "pow", "map", "axpy", "dot", "stream", "compact", "small", "kmeans", "nbody", "scan", "sort",
                 "spmv", "cg", "matmul", "summary", "softmax");
def panel_width: 470;
def row_height: 19;
def top: 48;

# Every doubling has the same width, so that half as fast shows as plainly as twice as fast.
def x: 290 + 42 * ([([log2, 3.2] | min), -1.2] | max) | round;

def speed: if .bound == ">=" then .value else 1 / .value end;
def peer: .what | sub("^[a-z]+ over (the faster of )?"; "") | sub(" and "; ", ");

# Each row against its strongest peer. Of rows that share a name, the last is the largest.
def bars:
    reduce (.rows[] | select(.name | headline)) as $row
        ({}; .[$row.name] = ($row.targets | map(select(.value)) | min_by(speed)))
    | to_entries
    | map(select(.value) | {name: .key, speed: (.value | speed), peer: (.value | peer)});

def text($x; $y; $style): "<text x='\($x)' y='\($y)'\($style)>\(@html)</text>";

def bar($y):
    ([(1, .speed) | x] | sort) as [$left, $right]
    | (if .speed < 1 then "#c8552b" else "#2a78b8" end) as $colour
    | (.name | text(12; $y + 12; "")),
      (.peer | text(90; $y + 12; " fill='#666'")),
      "<rect x='\($left)' y='\($y + 2)' width='\([$right - $left, 1] | max)' height='13' fill='\($colour)'/>",
      (.speed * 100 | round / 100 | "\(.)×" | text($right + 5; $y + 12; ""));

def panel:
    bars as $bars
    | (.device | "\(.class): \(.name), \(.compute_units) compute units" | text(12; 20; " font-weight='bold'")),
      ("clcoll's speed over the fastest peer, on a logarithmic scale" | text(12; 37; " fill='#666'")),
      ($bars | to_entries[] | (top + row_height * .key) as $y | .value | bar($y)),
      "<path d='M\(1 | x) \(top)v\(row_height * ($bars | length))' stroke='#222'/>";

"<svg xmlns='http://www.w3.org/2000/svg' width='\(panel_width * length)' height='\(
    top + 10 + row_height * (map(bars | length) | max))' font-family='sans-serif' font-size='12'>",
"<rect width='100%' height='100%' fill='white'/>",
(to_entries[] | "<g transform='translate(\(panel_width * .key))'>", (.value | panel), "</g>"),
"</svg>"
