#include "lua_support.hpp"
#include "pictures.hpp"

namespace clcoll::explore {

struct LocalMemory {
    std::size_t bytes;
};
template <>
inline constexpr const char* lua_name<LocalMemory> = "local memory";
template <>
inline constexpr const char* lua_name<Kernel> = "kernel";

namespace {

int new_kernel(lua_State* lua) {
    Script& script = script_of(lua);
    const fs::path path = script.files.locate(luaL_checkstring(lua, 1));
    const std::string name = luaL_checkstring(lua, 2);
    Kernel::Defines defines;
    if (!lua_isnoneornil(lua, 3)) {
        luaL_checktype(lua, 3, LUA_TTABLE);
        for (lua_pushnil(lua); lua_next(lua, 3) != 0; lua_pop(lua, 1)) {
            if (lua_type(lua, -2) != LUA_TSTRING || lua_isstring(lua, -1) == 0)
                throw std::runtime_error("definitions are names with numbers or texts, as in {TILE = 16}");
            defines[lua_tostring(lua, -2)] = lua_tostring(lua, -1);
        }
    }
    if (!script.devices) script.devices.emplace();
    push_object(lua, Kernel(*script.devices, script.settings, script.files, path, name, defines));
    return 1;
}

int new_local_memory(lua_State* lua) {
    const ElementType type = ElementType::named(luaL_checkstring(lua, 1));
    push_object(lua, LocalMemory{Array(type, size_at(lua, 2, "the length"), 1).bytes().size()});
    return 1;
}

std::vector<std::size_t> grid_at(lua_State* lua, int at, const std::string& what) {
    if (!lua_istable(lua, at)) return {size_at(lua, at, what)};
    std::vector<std::size_t> sizes(lua_rawlen(lua, at));
    if (sizes.empty() || sizes.size() > 3) throw std::runtime_error(what + " must be a number, {x, y} or {x, y, z}");
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
        lua_rawgeti(lua, at, static_cast<lua_Integer>(axis) + 1);
        sizes[axis] = size_at(lua, -1, what);
        lua_pop(lua, 1);
    }
    return sizes;
}

/// The type is unknown behind a typedef or a struct.
std::vector<unsigned char> value_at(lua_State* lua, int at, const std::optional<ElementType>& type) {
    if (!type) throw std::runtime_error("give its bytes as an array, such as array(\"float\", {1.5})");
    if (lua_istable(lua, at)) return array_from_list(lua, at, *type).bytes();
    Array value(*type, 1, 1);
    for (std::size_t k = 0; k < value.size(); ++k) value.set(k, number_at(lua, at));
    return value.bytes();
}

Argument argument_at(lua_State* lua, int at, const Parameter& parameter) {
    if (parameter.type == "sampler_t") throw std::runtime_error("declare the sampler in the kernel's file instead");
    if (parameter.type.starts_with("image") && parameter.type.ends_with("_t") && parameter.type != "image2d_t")
        throw std::runtime_error("the only images that a script can pass are image2d_t");
    Argument argument;
    argument.form = parameter.form;
    auto* array = object_if<Array>(lua, at);
    const std::optional<ElementType> type = ElementType::find(parameter.type);
    if (parameter.form == Parameter::Form::local) {
        const auto* memory = object_if<LocalMemory>(lua, at);
        if (memory == nullptr) throw std::runtime_error("expected local_memory(type, length)");
        argument.local_bytes = memory->bytes;
    } else if (parameter.form == Parameter::Form::value) {
        argument.value = array != nullptr && !type ? array->bytes() : value_at(lua, at, type);
    } else {
        if (array == nullptr)
            throw std::runtime_error(std::string("expected an array, not a ") + luaL_typename(lua, at));
        if (parameter.form == Parameter::Form::image ? !is_pixel(array->type())
                                                     : type && type->scalar != array->type().scalar)
            throw std::runtime_error("it cannot take an array of " + array->type().name());
        argument.array = array;
    }
    return argument;
}

int launch_kernel(lua_State* lua) {
    const Kernel& kernel = object_at<Kernel>(lua, 1);
    Call call{grid_at(lua, 2, "the global size"), grid_at(lua, 3, "the local size"), {}};
    if (call.global.size() != call.local.size())
        throw std::runtime_error("the global and local sizes must have equally many dimensions");
    for (std::size_t axis = 0; axis < call.global.size(); ++axis) {
        if (call.global[axis] % call.local[axis] == 0) continue;
        throw std::runtime_error("the global size " + std::to_string(call.global[axis]) +
                                 " is not a multiple of the local size " + std::to_string(call.local[axis]));
    }

    int at = 3;
    if (const auto given = static_cast<std::size_t>(lua_gettop(lua) - at); given != kernel.parameters().size()) {
        std::string names;
        for (const Parameter& parameter : kernel.parameters()) names += (names.empty() ? "" : ", ") + parameter.name;
        throw std::runtime_error(kernel.name() + "(" + names + ") takes " + std::to_string(kernel.parameters().size()) +
                                 " arguments after the two sizes, but got " + std::to_string(given));
    }
    for (const Parameter& parameter : kernel.parameters()) {
        try {
            call.arguments.push_back(argument_at(lua, ++at, parameter));
        } catch (const std::runtime_error& error) {
            const bool is_pointer =
                parameter.form == Parameter::Form::buffer || parameter.form == Parameter::Form::local;
            throw std::runtime_error(kernel.name() + "'s parameter '" + parameter.type + (is_pointer ? "* " : " ") +
                                     parameter.name + "': " + error.what());
        }
    }

    luaL_where(lua, 1);
    const std::string origin = lua_tostring(lua, -1);
    lua_pushnumber(lua, kernel.launch(call, origin.substr(0, origin.rfind(':'))));
    return 1;
}

} // namespace

void define_kernels(lua_State* lua) {
    const std::array<luaL_Reg, 2> members{{{"launch", guarded<launch_kernel>}, {}}};
    define_type<Kernel>(lua, members.data());
    define_type<LocalMemory>(lua, &members.back());
    lua_register(lua, "kernel", guarded<new_kernel>);
    lua_register(lua, "local_memory", guarded<new_local_memory>);
}

} // namespace clcoll::explore
