kernel("model.cl", "flow"):launch(64, 64, array("int", 64))
kernel("model.cl", "banks"):launch(32, 32, array("float", 32), local_memory("float4", 32))
kernel("model.cl", "races"):launch(32, 32, array("int", 33))
