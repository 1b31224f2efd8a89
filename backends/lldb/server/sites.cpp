#include "lldb/server/sites.h"

#include <cinttypes>
#include <cstring>

namespace ltui {

std::optional<Word> Sites::read(Address address) {
    std::string bytes =
        from_hex(server_.ask(formatted("m%" PRIx64 ",%zx", address, sizeof(Word))).value_or(""));
    Word word;
    if (bytes.size() != word.size()) {
        return std::nullopt;
    }
    memcpy(word.data(), bytes.data(), word.size());
    return word;
}

std::optional<std::string> Sites::serve(const std::string &packet) {
    Address address = hex_number(std::string_view(packet).substr(packet.find(',') + 1));
    size_t size = hex_number(std::string_view(packet).substr(packet.rfind(',') + 1));
    /* A server counts insertions, and would outlast the one removal. */
    if (sizes_.erase(address) > 0 && packet[0] == 'Z') {
        server_.ask('z' + packet.substr(1));
    }
    if (packet[0] == 'z') {
        return server_.ask(packet);
    }
    std::optional<Word> original = read(Patches::word_of(address));
    if (original && !patches_.add(address, size, *original)) {
        return "E01";
    }
    std::optional<std::string> answer = server_.ask(packet);
    if (answer == "OK") {
        sizes_[address] = size;
    }
    return answer;
}

void Sites::switch_all(char letter) {
    for (auto [address, size] : sizes_) {
        server_.ask(formatted("%c0,%" PRIx64 ",%zx", letter, address, size));
    }
}

void Sites::lift() {
    switch_all('z');
}

void Sites::lay() {
    switch_all('Z');
}

std::optional<std::string> Sites::step_over(Address address, const std::string &thread) {
    std::string site = formatted("0,%" PRIx64 ",%zx", address, sizes_[address]);
    /* Sent together, which saves a round trip. */
    server_.send("z" + site);
    server_.ask("vCont;s:" + thread);
    std::optional<std::string> end = server_.receive();
    if (end && end->starts_with('T')) {
        server_.ask("Z" + site);
    }
    return end;
}

void Sites::restore_code() {
    lift();
    for (const Patch &patch : patches_.all()) {
        if (std::optional<Word> now = read(patch.address); now && patch.remains_in(*now)) {
            std::string write = formatted("M%" PRIx64 ",%zx:", patch.address, sizeof(Word));
            for (uint8_t byte : patch.original) {
                write += formatted("%02x", byte);
            }
            server_.ask(write);
        }
    }
}

void Sites::forget() {
    sizes_.clear();
    patches_.clear();
}

} // namespace ltui
