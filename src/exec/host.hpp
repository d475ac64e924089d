#pragma once

namespace clcoll::detail {

/// Throws `TraceError` inside a lambda. Called before anything that waits for the device.
void refuse_while_tracing();

} // namespace clcoll::detail
