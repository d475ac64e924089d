-- An edge-preserving filter, with its spatial and range weights.
-- usage: clcoll-explore bilateral.lua [PICTURE [RESULT.png]], with absolute paths or those from this folder
local noisy = arg[1] and image(arg[1]) or array("float", 32, 24):random(-0.08, 0.08)
if not arg[1] then
    -- A slanted edge, through the middle of the first work-group.
    noisy:fill(function(x, y) return noisy[y * noisy.width + x] + (x - y / 2 > 2 and 0.8 or 0.2) end)
end

local width, height = noisy.width, noisy.height
local smooth = array("float", width, height)
local function whole_groups(size) return (size + 7) // 8 * 8 end
kernel("bilateral.cl", "bilateral"):launch({whole_groups(width), whole_groups(height)}, {8, 8},
                                           noisy, smooth, width, height, 3, 2.0, 0.15)

local function middle_row(picture)
    return array("float", width):fill(function(x) return picture[height // 2 * width + x] end)
end
plot("The picture", {noisy = noisy, smooth = smooth})
plot("Its middle row", {noisy = middle_row(noisy), smooth = middle_row(smooth)},
    {x_label = "x", y_label = "brightness"})
if arg[2] then smooth:save(arg[2]) end
