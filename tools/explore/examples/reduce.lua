-- Three tree reductions: one with bank conflicts, one without, and one that lacks a barrier.
-- usage: clcoll-explore reduce.lua [GROUPS]
local groups = math.tointeger(tonumber(arg[1] or 16))
assert(groups and groups > 0, ("GROUPS must be a whole number from 1 up, not '%s'"):format(arg[1]))
local input = array("float", 256 * groups):random(0, 1)

local function sums(name, defines)
    local output = array("float", groups)
    kernel("reduce.cl", name, defines):launch(#input, 256, input, output)
    return output
end

plot("Each group's sum", {
    strided = sums("strided"),
    sequential = sums("sequential"),
    ["without the barrier"] = sums("sequential", {NO_BARRIER = 1}),
}, {x_label = "work-group", y_label = "sum"})
