#pragma once

#include <string_view>

// These name a format that is not read, and a way to get at its rows. Each throws Unreadable.
namespace bayesift::io {

/// `head` has the first bytes of the file.
void refuse_binary_formats(std::string_view head);
/// `head` has the start of the file as UTF-8, and `extension` is that of its TextSource.
void refuse_text_formats(std::string_view head, std::string_view extension);

/// Whether that is an e-mail message or a mailbox. A text under a few lines such as "Subject:" is
/// not: it needs no decoding, so it can be read as it is.
bool is_mail(std::string_view head, std::string_view extension);
[[noreturn]] void refuse_mail_folder();

}  // namespace bayesift::io
