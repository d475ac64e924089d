-- Nested branches, and a loop whose length differs within a warp.
local values = array("uint", 100):fill(function(i) return i + 1 end)
kernel("collatz.cl", "collatz"):launch(128, 128, values, #values)
