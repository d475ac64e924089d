#include "lua_support.hpp"
#include "pictures.hpp"

#include <cmath>

namespace clcoll::explore {
namespace {

std::string text_at(lua_State* lua, int at) {
    std::string text = luaL_tolstring(lua, at, nullptr);
    lua_pop(lua, 1);
    return lua_type(lua, at) == LUA_TSTRING ? "the text '" + text + "'" : text;
}

std::size_t position_at(lua_State* lua, int at, const Array& array) {
    int is_whole = 0;
    const lua_Integer position = lua_tointegerx(lua, at, &is_whole);
    if (is_whole != 0 && position >= 0 && static_cast<std::size_t>(position) < array.size())
        return static_cast<std::size_t>(position);
    throw std::runtime_error("the array's positions run from 0 to " + std::to_string(array.size() - 1) + ", and " +
                             text_at(lua, at) + " is not one");
}

void push_size(lua_State* lua, std::size_t size) { lua_pushinteger(lua, static_cast<lua_Integer>(size)); }

int new_array(lua_State* lua) {
    const ElementType type = ElementType::named(luaL_checkstring(lua, 1));
    if (lua_istable(lua, 2))
        push_object(lua, array_from_list(lua, 2, type));
    else
        push_object(lua,
                    Array(type, size_at(lua, 2, "the width"), lua_isnone(lua, 3) ? 1 : size_at(lua, 3, "the height")));
    return 1;
}

int load_image(lua_State* lua) {
    ScriptFiles& files = script_of(lua).files;
    const fs::path path = files.locate(luaL_checkstring(lua, 1));
    push_object(lua,
                decode_picture(path.string(), files.read(path), ElementType::named(luaL_optstring(lua, 2, "float"))));
    return 1;
}

int index_array(lua_State* lua) {
    const Array& array = object_at<Array>(lua, 1);
    if (lua_type(lua, 2) != LUA_TSTRING) {
        const Number number = array.get(position_at(lua, 2, array));
        if (const auto* integer = std::get_if<std::int64_t>(&number))
            lua_pushinteger(lua, *integer);
        else
            lua_pushnumber(lua, as_double(number));
        return 1;
    }
    const std::string key = lua_tostring(lua, 2);
    if (key == "width" || key == "height")
        push_size(lua, key == "width" ? array.width() : array.height());
    else if (luaL_getmetafield(lua, 1, key.c_str()) == LUA_TNIL)
        throw std::runtime_error("an array has no '" + key + "'; it has width, height, fill, random and save");
    return 1;
}

int assign_element(lua_State* lua) {
    auto& array = object_at<Array>(lua, 1);
    array.set(position_at(lua, 2, array), number_at(lua, 3));
    return 0;
}

int array_length(lua_State* lua) {
    push_size(lua, object_at<Array>(lua, 1).size());
    return 1;
}

int next_element(lua_State* lua) {
    const auto position = static_cast<std::size_t>(luaL_checkinteger(lua, 2)) + 1;
    if (position >= object_at<Array>(lua, 1).size()) return 0;
    push_size(lua, position);
    lua_geti(lua, 1, static_cast<lua_Integer>(position));
    return 2;
}

int walk_array(lua_State* lua) {
    lua_pushcfunction(lua, next_element);
    lua_pushvalue(lua, 1);
    lua_pushinteger(lua, -1);
    return 3;
}

/// Lua's own `ipairs`, its upvalue, would start at 1 and run past the end.
int walk_array_or_list(lua_State* lua) {
    return object_if<Array>(lua, 1) != nullptr ? walk_array(lua) : lua_tocfunction(lua, lua_upvalueindex(1))(lua);
}

int fill_array(lua_State* lua) {
    auto& array = object_at<Array>(lua, 1);
    const std::size_t channels = array.type().channels;
    for (std::size_t k = 0; k < array.size(); ++k) {
        lua_pushvalue(lua, 2);
        if (lua_isfunction(lua, 2)) {
            push_size(lua, k / channels % array.width());
            push_size(lua, k / channels / array.width());
            push_size(lua, k % channels);
            lua_call(lua, 3, 1);
        }
        array.set(k, number_at(lua, -1));
        lua_pop(lua, 1);
    }
    lua_settop(lua, 1);
    return 1;
}

int randomise_array(lua_State* lua) {
    auto& array = object_at<Array>(lua, 1);
    const auto fill = [&](auto distribution_of, auto low, auto high) {
        if (!(low <= high)) throw std::runtime_error("random needs the least value first, then the greatest");
        array.set(0, Number(low));
        array.set(0, Number(high));
        decltype(distribution_of) distribution(low, high);
        for (std::size_t k = 0; k < array.size(); ++k) array.set(k, distribution(script_of(lua).random));
    };
    if (array.type().is_float) {
        fill(std::uniform_real_distribution<double>(), luaL_optnumber(lua, 2, 0), luaL_optnumber(lua, 3, 1));
    } else {
        fill(std::uniform_int_distribution<std::int64_t>(), std::int64_t{luaL_checkinteger(lua, 2)},
             std::int64_t{luaL_checkinteger(lua, 3)});
    }
    lua_settop(lua, 1);
    return 1;
}

int save_array(lua_State* lua) {
    ScriptFiles& files = script_of(lua).files;
    const Array& array = object_at<Array>(lua, 1);
    const fs::path path = files.locate(luaL_checkstring(lua, 2));
    if (path.extension() != ".png") throw std::runtime_error("save writes PNG, so the name must end in .png");
    files.write(path, encode_png(array));
    return 0;
}

} // namespace

Number number_at(lua_State* lua, int at) {
    if (lua_type(lua, at) != LUA_TNUMBER) throw std::runtime_error("expected a number, not " + text_at(lua, at));
    return lua_isinteger(lua, at) != 0 ? Number(std::int64_t{lua_tointeger(lua, at)}) : Number(lua_tonumber(lua, at));
}

std::size_t size_at(lua_State* lua, int at, const std::string& what) {
    const lua_Integer size = lua_tointeger(lua, at);
    if (size < 1) {
        throw std::runtime_error(what + " must be a whole number from 1 up, not " +
                                 (lua_isnone(lua, at) ? "missing" : text_at(lua, at)));
    }
    return static_cast<std::size_t>(size);
}

Array array_from_list(lua_State* lua, int at, ElementType type) {
    const std::size_t length = lua_rawlen(lua, at);
    if (length == 0 || length % type.channels != 0) {
        throw std::runtime_error("a list of " + std::to_string(length) + " numbers does not make elements of " +
                                 type.name());
    }
    if (lua_rawgeti(lua, at, 0) != LUA_TNIL)
        throw std::runtime_error("a Lua list starts at 1, so its element 0 would be lost");
    lua_pop(lua, 1);
    Array array(type, length / type.channels, 1);
    for (std::size_t k = 0; k < length; ++k) {
        lua_rawgeti(lua, at, static_cast<lua_Integer>(k) + 1);
        array.set(k, number_at(lua, -1));
        lua_pop(lua, 1);
    }
    return array;
}

void define_arrays(lua_State* lua) {
    const std::array<luaL_Reg, 8> members{{{"__index", guarded<index_array>},
                                           {"__newindex", guarded<assign_element>},
                                           {"__len", array_length},
                                           {"__pairs", walk_array},
                                           {"fill", guarded<fill_array>},
                                           {"random", guarded<randomise_array>},
                                           {"save", guarded<save_array>},
                                           {}}};
    define_type<Array>(lua, members.data());
    lua_getglobal(lua, "ipairs");
    lua_pushcclosure(lua, walk_array_or_list, 1);
    lua_setglobal(lua, "ipairs");
    lua_register(lua, "array", guarded<new_array>);
    lua_register(lua, "image", guarded<load_image>);
}

} // namespace clcoll::explore
