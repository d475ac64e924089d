#include "script.hpp"

#include "lua_support.hpp"

#include <memory>

namespace clcoll::explore {
namespace {

/// A searcher for `require`: modules beside the script are its inputs too.
int find_module(lua_State* lua) {
    ScriptFiles& files = script_of(lua).files;
    const fs::path path = files.locate(std::string(luaL_gsub(lua, luaL_checkstring(lua, 1), ".", "/")) + ".lua");
    if (!fs::exists(path)) {
        lua_pushfstring(lua, "no file '%s'", path.c_str());
        return 1;
    }
    files.note_input(path);
    return luaL_loadfilex(lua, path.c_str(), "t") == LUA_OK ? 1 : lua_error(lua);
}

void define_globals(lua_State* lua, const std::vector<std::string>& command) {
    luaL_openlibs(lua);
    define_arrays(lua);
    define_kernels(lua);
    define_plot(lua);

    lua_newtable(lua);
    for (std::size_t k = 0; k < command.size(); ++k) {
        lua_pushstring(lua, command[k].c_str());
        lua_rawseti(lua, -2, static_cast<lua_Integer>(k));
    }
    lua_setglobal(lua, "arg");

    luaL_loadstring(lua, "table.insert(package.searchers, 2, ...)");
    lua_pushcfunction(lua, guarded<find_module>);
    lua_call(lua, 1, 0);
}

} // namespace

int run_script(const Options& options) {
    const fs::path path = options.command.front();
    Script script{options.settings, {path, options.settings}, {}, {}};
    script.files.note_input(path);

    const std::unique_ptr<lua_State, void (*)(lua_State*)> state(luaL_newstate(), lua_close);
    lua_State* lua = state.get();
    *static_cast<Script**>(lua_getextraspace(lua)) = &script;
    define_globals(lua, options.command);
    if (luaL_loadfilex(lua, path.c_str(), "t") == LUA_OK && lua_pcall(lua, 0, 0, 0) == LUA_OK) return EXIT_SUCCESS;
    write_record(options.settings, "failure", {{"message", luaL_tolstring(lua, -1, nullptr)}});
    return EXIT_FAILURE;
}

} // namespace clcoll::explore
