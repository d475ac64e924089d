-- Coalescing and bank conflicts in three ways to transpose a matrix.
local width, height = 96, 64
local matrix = array("float", width, height):fill(function(x, y) return x + 4 * (y // 8) end)
local turned = array("float", height, width)

for _, form in ipairs({{"direct", 0}, {"tiled", 0}, {"tiled", 2}}) do
    local transpose = kernel("transpose.cl", form[1], {PAD = form[2]})
    local milliseconds = transpose:launch({width, height}, {16, 16}, matrix, turned:fill(0))
    print(string.format("%s, padded by %d: %.3f ms", form[1], form[2], milliseconds))
    assert(turned[5 * height + 9] == matrix[9 * width + 5])
end
plot("The matrix", {before = matrix, turned = turned})
