"""Small Cargo and CMake projects, written where a test may edit them."""

import subprocess
from pathlib import Path

CARGO_FILES = {
    "Cargo.toml": '[workspace]\nmembers = ["shop"]\nresolver = "2"\n',
    ".cargo/config.toml": '[env]\nSHOP_NAME = "corner"\n',
    "shop/Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
    '[features]\nfast = []\n[[test]]\nname = "own"\nharness = false\n',
    "shop/tests/own.rs": "fn main() {\n    std::process::exit(3); // own main\n}\n",
    "shop/prices.txt": "7",
    "shop/src/lib.rs": """\
pub fn double(price: u32) -> u32 {
    price * 2 // doubles
}

#[cfg(test)]
mod tests {
    #[test]
    fn sells() {
        let price = std::fs::read_to_string("prices.txt").unwrap(); // sells
        let name = std::env::var("SHOP_NAME").unwrap();
        println!("{name} asks {}", super::double(price.parse().unwrap()));
    }

    #[test]
    fn sells_out() {
        assert_eq!(super::double(0), 0); // runs out
    }
}
""",
    "shop/tests/stock.rs": "#[test]\nfn counts() {\n    shop::double(1); // counts\n}\n"
    "#[test]\n#[ignore]\nfn r#match() {\n    shop::double(1); // matches\n}\n",
    "shop/src/bin/till.rs": """\
fn main() {
    let words: Vec<_> = std::env::args().skip(1).collect();
    println!("till {words:?} {}", shop::double(21));
}
""",
    "shop/src/bin/door.rs": 'fn main() {\n    println!("fast: {}", cfg!(feature = "fast"));\n}\n',
}

CMAKE_FILES = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.22)
project(shop CXX)
enable_testing()
find_package(GTest REQUIRED)
include(GoogleTest)
add_executable(cases cases.cpp)
target_link_libraries(cases GTest::gtest_main)
gtest_discover_tests(cases)
add_executable(till till.cpp)
add_test(NAME till COMMAND till "two words" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
set_tests_properties(till PROPERTIES ENVIRONMENT SHOP=corner
    ENVIRONMENT_MODIFICATION "SHOP=path_list_append:stall")
""",
    "cases.cpp": """\
#include <gtest/gtest.h>

TEST(Shop, Sells) {
    EXPECT_EQ(2, 1 + 1); // sells
}

class Sizes : public testing::TestWithParam<int> {};

TEST_P(Sizes, Fit) {
    EXPECT_GT(GetParam(), 0); // fits
}

INSTANTIATE_TEST_SUITE_P(Small, Sizes, testing::Values(1));

template <class T> class Typed : public testing::Test {};
TYPED_TEST_SUITE(Typed, testing::Types<int>);

TYPED_TEST(Typed, Counts) {
    EXPECT_EQ(TypeParam(), 0); // counts
}
""",
    "till.cpp": """\
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

int main(int, char **words) {
    int price = 21; // prices
    const char *shop = std::getenv("SHOP");
    std::printf("%s|%s|%d|%d\\n", words[1], shop, access("till.cpp", F_OK), price);
}
""",
}


def write(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def cargo(folder: Path) -> Path:
    return write(folder, CARGO_FILES)


def cmake(folder: Path, with_cases: bool = False) -> Path:
    """Configured in build/, and not built."""
    lines = CMAKE_FILES["CMakeLists.txt"].splitlines(keepends=True)
    kept = [line for line in lines if with_cases or "cases" not in line]
    write(folder, CMAKE_FILES | {"CMakeLists.txt": "".join(kept)})
    command = ["cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Debug"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return folder


def edit(file: Path, old: str, new: str) -> None:
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))
