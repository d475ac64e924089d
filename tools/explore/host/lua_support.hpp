#pragma once
// What the functions that a script calls have in common. This Lua is compiled as C++, so its errors run destructors.

#include "array.hpp"
#include "files.hpp"
#include "kernel.hpp"

#include <lua.hpp>

#include <optional>
#include <random>

namespace clcoll::explore {

struct Script {
    const Settings& settings;
    ScriptFiles files;
    /// Started by the first kernel.
    std::optional<Devices> devices;
    /// The same in every run.
    std::mt19937_64 random;
};

inline Script& script_of(lua_State* lua) { return **static_cast<Script**>(lua_getextraspace(lua)); }

/// Pushes "file:line: " of the script's innermost call. The caller itself may be one of Lua's own functions.
inline void push_place(lua_State* lua) {
    lua_Debug call{};
    int level = 1;
    while (lua_getstack(lua, level, &call) != 0 && lua_getinfo(lua, "l", &call) != 0 && call.currentline <= 0) ++level;
    luaL_where(lua, level);
}

/// `Function`, with its exceptions as Lua errors at the script's line.
template <int (*Function)(lua_State*)>
int guarded(lua_State* lua) {
    try {
        return Function(lua);
    } catch (const std::exception& error) {
        push_place(lua);
        lua_pushstring(lua, error.what());
        lua_concat(lua, 2);
        return lua_error(lua);
    }
}

/// The name of the metatable of a C++ type that scripts hold.
template <class T>
inline constexpr const char* lua_name = nullptr;
template <>
inline constexpr const char* lua_name<Array> = "array";

template <class T>
T& push_object(lua_State* lua, T value) {
    T* object = new (lua_newuserdatauv(lua, sizeof(T), 0)) T(std::move(value));
    luaL_setmetatable(lua, lua_name<T>);
    return *object;
}

template <class T>
T* object_if(lua_State* lua, int at) {
    return static_cast<T*>(luaL_testudata(lua, at, lua_name<T>));
}
template <class T>
T& object_at(lua_State* lua, int at) {
    return *static_cast<T*>(luaL_checkudata(lua, at, lua_name<T>));
}

/// `members` ends with an empty entry. They are its methods too, unless they include `__index`.
template <class T>
void define_type(lua_State* lua, const luaL_Reg* members) {
    luaL_newmetatable(lua, lua_name<T>);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, "__index");
    lua_pushcfunction(lua, [](lua_State* state) {
        object_at<T>(state, 1).~T();
        return 0;
    });
    lua_setfield(lua, -2, "__gc");
    luaL_setfuncs(lua, members, 0);
    lua_pop(lua, 1);
}

Number number_at(lua_State* lua, int at);
/// A whole number from 1 up. `what` is its name in an error.
std::size_t size_at(lua_State* lua, int at, const std::string& what);
/// Of the numbers in the Lua list at `at`.
Array array_from_list(lua_State* lua, int at, ElementType type);

/// `array`, `image`, and an `ipairs` that knows arrays.
void define_arrays(lua_State* lua);
/// `kernel` and `local_memory`.
void define_kernels(lua_State* lua);
void define_plot(lua_State* lua);

} // namespace clcoll::explore
