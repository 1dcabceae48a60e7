#include "bayesift/output_file.hpp"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

#include "base/files.hpp"
#include "bayesift/errors.hpp"
#include "temporary_folder.hpp"

namespace bayesift {
namespace {

namespace fs = std::filesystem;

std::string contents_of(const fs::path& path) {
  const Buffer<char> bytes = read_file(path);
  return {bytes.begin(), bytes.end()};
}

void save(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

TEST(OutputFile, AppearsWholeOrNotAtAll) {
  const TemporaryFolder folder;
  save(folder / "file", "old");
  const std::string large(5 << 20, 'x');
  OutputFile(folder / "file").write(large);
  OutputFile file(folder / "file");
  file.write(large);
  file.write("end");
  EXPECT_EQ(contents_of(folder / "file"), "old");
  EXPECT_EQ(folder.entries(), 1);
  file.commit();
  EXPECT_TRUE(contents_of(folder / "file") == large + "end");
  EXPECT_EQ(folder.entries(), 1);
}

TEST(OutputFile, SavesOfOnePathAtOnceAllSucceed) {
  const TemporaryFolder folder;
  const auto save_often = [&](char letter) {
    for (int turn = 0; turn < 50; ++turn) {
      EXPECT_NO_THROW(save(folder / "file", std::string(1000, letter)));
      const std::string found = contents_of(folder / "file");
      EXPECT_EQ(found, std::string(1000, found.at(0)));
    }
  };
  std::thread other(save_often, 'a');
  save_often('b');
  other.join();
  EXPECT_EQ(folder.entries(), 1);
}

TEST(OutputFile, KeepsThePermissionsOfTheFileThatItReplaces) {
  const TemporaryFolder folder;
  const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  save(folder / "file", "old");
  fs::permissions(folder / "file", own);
  save(folder / "file", "new");
  EXPECT_EQ(fs::status(folder / "file").permissions(), own);
}

TEST(OutputFile, FollowsALinkWhetherOrNotItsTargetExists) {
  const TemporaryFolder folder;
  fs::create_symlink("file", folder / "link");
  for (const char* bytes : {"first", "second"}) {
    save(folder / "link", bytes);
    ASSERT_TRUE(fs::is_symlink(folder / "link"));
    EXPECT_EQ(contents_of(folder / "file"), bytes);
  }
}

TEST(OutputFile, WritesIntoAPipe) {
  const TemporaryFolder folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const system::File reader(open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK));
  save(folder / "pipe", "abc");
  char got[8] = {};
  EXPECT_EQ(reader.read(got), 3);
  EXPECT_STREQ(got, "abc");
}

TEST(OutputFile, RefusesABadPathOnOpening) {
  const TemporaryFolder folder;
  fs::create_symlink("loop", folder / "loop");
  for (const fs::path& path : {folder / "missing/file", folder / "", folder / "loop",
                               folder / std::string(300, 'n'), fs::path()}) {
    EXPECT_THROW(OutputFile{path}, FileError) << path;
  }
}

}  // namespace
}  // namespace bayesift
