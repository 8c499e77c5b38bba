// Shows one mesh or cloud, Y up with a longest side of 1. Drag or arrow keys turn it.

const VERTEX = `#version 300 es
layout(location = 0) in vec3 point;
layout(location = 1) in vec3 color;
layout(location = 2) in vec2 uv;
uniform vec3 camera; // azimuth, elevation, zoom
uniform float pointSize;
out vec3 place, tint;
out vec2 texel;
vec2 turn(vec2 v, float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * v; }
void main() {
  place = point;
  place.xz = turn(place.xz, camera.x);
  place.yz = turn(place.yz, camera.y);
  tint = color;
  texel = vec2(uv.x, 1.0 - uv.y);
  float depth = 1.0 - place.z / 3.0;
  gl_Position = vec4(place.xy * camera.z, -place.z / 2.0, depth);
  gl_PointSize = max(pointSize * camera.z / depth, 1.0);
}`;

const FRAGMENT = `#version 300 es
precision highp float;
in vec3 place, tint;
in vec2 texel;
uniform bool isCloud, isTextured;
uniform sampler2D picture;
out vec4 result;
void main() {
  // Taken from the surface itself, so that faces may be wound either way.
  vec3 normal = normalize(cross(dFdx(place), dFdy(place)));
  vec3 base = isTextured ? texture(picture, texel).rgb : tint;
  if (isCloud) {
    vec2 offset = (gl_PointCoord - 0.5) * vec2(2.0, -2.0);
    if (dot(offset, offset) > 1.0) discard;
    normal = vec3(offset, sqrt(1.0 - dot(offset, offset)));
    base *= clamp(0.85 + 0.6 * place.z, 0.4, 1.1);
  }
  float light = max(dot(normal, normalize(vec3(-0.5, 0.7, 0.6))), 0.0);
  result = vec4(base * (0.36 + 0.2 * normal.z + 0.55 * light), 1.0);
}`;

const CLAY = [0.62, 0.7, 0.82];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const bytes = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Viewer {
  #shape = null;
  #camera = [0, 0, 1];
  #frame = 0;

  constructor(canvas) {
    const gl = (this.gl = canvas.getContext("webgl2"));
    if (!gl) throw new Error("This browser has no WebGL 2, so there is no 3D view.");
    this.program = gl.createProgram();
    for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, FRAGMENT]]) {
      const shader = gl.createShader(kind);
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(this.program, shader);
    }
    gl.linkProgram(this.program);
    gl.useProgram(this.program);
    gl.enable(gl.DEPTH_TEST);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    this.buffers = Array.from({ length: 3 }, () => gl.createBuffer());

    canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
    canvas.onpointermove = ({ buttons, movementX, movementY }) => {
      if (buttons) this.#move(movementX / 100, movementY / 100, 1);
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.#move(0, 0, Math.exp(-event.deltaY / 800));
    };
    canvas.onkeydown = (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      this.#move(...ARROWS[event.key].map((step) => step / 6), 1);
    };
    new ResizeObserver(() => this.#move(0, 0, 1)).observe(canvas);
  }

  clear() {
    this.#shape = null;
    this.#move(0, 0, 1);
  }

  async show({ points, faces, colors, uv, texture }) {
    const { gl } = this;
    const positions = new Float32Array(bytes(points).buffer);
    this.#attribute(0, positions, 3, gl.FLOAT);
    this.#attribute(1, colors && bytes(colors), 3, gl.UNSIGNED_BYTE);
    this.#attribute(2, uv && bytes(uv), 2, gl.FLOAT);
    gl.vertexAttrib3fv(1, CLAY);
    const corners = faces && bytes(faces);
    if (corners) gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, corners, gl.STATIC_DRAW);
    const count = corners ? corners.length / 4 : positions.length / 3;
    const shape = (this.#shape = { count, isCloud: !corners, isTextured: false });

    let radius = 0;
    for (let i = 0; i < positions.length; i += 3) {
      radius = Math.max(radius, Math.hypot(positions[i], positions[i + 1], positions[i + 2]));
    }
    this.#camera = [0.6, 0.4, 0.9 / radius];
    this.#move(0, 0, 1);
    if (!texture) return;
    const picture = await createImageBitmap(new Blob([bytes(texture)]));
    if (shape !== this.#shape) return;
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB, gl.RGB, gl.UNSIGNED_BYTE, picture);
    gl.generateMipmap(gl.TEXTURE_2D);
    shape.isTextured = true;
    this.#move(0, 0, 1);
  }

  #attribute(location, values, size, type) {
    const { gl } = this;
    if (!values) return gl.disableVertexAttribArray(location);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[location]);
    gl.bufferData(gl.ARRAY_BUFFER, values, gl.STATIC_DRAW);
    gl.vertexAttribPointer(location, size, type, type !== gl.FLOAT, 0, 0);
    gl.enableVertexAttribArray(location);
  }

  #move(across, down, zoom) {
    const [azimuth, elevation, scale] = this.#camera;
    this.#camera = [azimuth - across, elevation + down, clamp(scale * zoom, 0.3, 30)];
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { gl } = this;
    const uniform = (name) => gl.getUniformLocation(this.program, name);
    const side = Math.round(gl.canvas.clientWidth * devicePixelRatio);
    this.#frame = 0;
    if (gl.canvas.width !== side) gl.canvas.width = gl.canvas.height = side;
    gl.viewport(0, 0, side, side);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    if (!this.#shape) return;
    const { count, isCloud, isTextured } = this.#shape;
    gl.uniform3fv(uniform("camera"), this.#camera);
    gl.uniform1f(uniform("pointSize"), side * clamp(0.8 / Math.sqrt(count), 0.004, 0.016));
    gl.uniform1i(uniform("isCloud"), isCloud);
    gl.uniform1i(uniform("isTextured"), isTextured);
    if (isCloud) gl.drawArrays(gl.POINTS, 0, count);
    else gl.drawElements(gl.TRIANGLES, count, gl.UNSIGNED_INT, 0);
  }
}
