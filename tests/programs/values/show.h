// How a program of random values prints each, in the notation of ltui's manual.
#pragma once

#include <array>
#include <deque>
#include <forward_list>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

using namespace std::literals;

template <class T> std::string show(const T &value) {
    std::ostringstream text;
    const char *separator = "";
    if constexpr (std::is_convertible_v<T, std::string_view>) {
        text << '"';
        for (char letter : value) {
            text << (letter ? std::string(1, letter) : "\\0");
        }
        text << '"';
    } else if constexpr (requires { value.begin(); }) {
        if constexpr (!requires { std::tuple_size<T>::value; }) {
            text << "size=" << std::distance(value.begin(), value.end()) << " ";
        }
        text << "{";
        for (const typename T::value_type &element : value) {
            text << separator << show(element);
            separator = ", ";
        }
        text << "}";
    } else if constexpr (requires { value.first; }) {
        text << "{first = " << show(value.first) << ", second = " << show(value.second) << "}";
    } else if constexpr (requires { std::tuple_size<T>::value; }) {
        text << "{" << show(std::get<0>(value)) << ", " << show(std::get<1>(value)) << ", "
             << show(std::get<2>(value)) << "}";
    } else if constexpr (requires { value.index(); }) {
        text << show(std::get<1>(value));
    } else if constexpr (requires { value.has_value(); }) {
        text << (value ? show(*value) : "nullopt");
    } else if constexpr (requires { value.get(); }) {
        text << (value ? show(*value) : "nullptr");
    } else {
        text.precision(17);
        text << std::boolalpha << value;
    }
    return text.str();
}
