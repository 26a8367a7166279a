// What Emscripten writes beside this file.
export default function createModule(options: object): Promise<any>;
