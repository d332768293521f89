#pragma once

#include <string>

#include "base/byte_reader.h"

// Names files, sockets and their addresses, from the bytes that a plan fetched. Each function
// returns an empty string if the bytes name nothing. The text may hold control characters.
namespace unspool::probes {

// Takes 4 or 16 bytes.
std::string ip_address_text(ByteSpan address);
// Takes a sockaddr. Gives "127.0.0.1:80", "[::1]:80", "/run/socket" or "@abstract".
std::string socket_address_text(ByteSpan address);
// Takes what PLAN_DESCRIPTOR wrote. Gives "/etc/passwd", "pipe:[123]" or "TCP:[LOCAL->REMOTE]".
std::string descriptor_text(ByteSpan described);

}  // namespace unspool::probes
